# shellcheck shell=bash
# Completes physsim's commands, options and choices, as its --help lists them, and otherwise files.

_physsim() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=() help words
    ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
    help=$("$program" "${command[@]}" --help 2>/dev/null)

    if [[ $current == -* ]]; then
        words=$(sed -nE 's/^ +(-(\S| \S)*).*/ \1/p' <<<"$help" | grep -oE ' --?[a-z][a-z-]*')
    elif ((COMP_CWORD == 1)); then
        words=$(sed -nE 's/^  ([a-z]+)  .*/\1/p' <<<"$help")
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        words=$(sed -nE "s/^ +(-., )?$previous ([a-z]+(\|[a-z]+)+).*/\2/p" <<<"$help" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}

complete -o default -F _physsim physsim
