#compdef physsim
# Completes physsim's commands and options, as its --help lists them, and otherwise files.

local -a command entries
((CURRENT > 2)) && command=($words[2])
local help="$(${~words[1]} $command --help 2>/dev/null)"

if [[ $words[CURRENT] == -* ]]; then
    entries=(${(f)"$(sed -nE 's/^ +(-., )?(--?[a-z][a-z-]*)( \S+)*( +(.*))?$/\2:\5/p' <<<$help)"})
    _describe option entries
elif ((CURRENT == 2)); then
    entries=(${(f)"$(sed -nE 's/^  ([a-z]+)  +(.*)/\1:\2/p' <<<$help)"})
    _describe command entries
else
    _files
fi
