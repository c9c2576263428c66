# Completes physsim's commands and options, as its --help lists them, and otherwise files.

function __physsim_commands
    physsim --help 2>/dev/null | string replace -rf '^  ([a-z]+)  +(.*)' '$1\t$2'
end

function __physsim_options
    set -l words (commandline -opc)
    physsim $words[2] --help 2>/dev/null |
        string replace -rf '^ +(?:-., )?(--?[a-z][a-z-]*)(?: \S+)* *(.*)' '$1\t$2'
end

complete -c physsim -n __fish_use_subcommand -f -a '(__physsim_commands)'
complete -c physsim -n 'string match -q -- "-*" (commandline -ct)' -a '(__physsim_options)'
