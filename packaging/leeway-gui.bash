# shellcheck shell=bash
# Completion of leeway-gui for bash.

_leeway_gui() {
    COMPREPLY=()
    if [[ $2 == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oE -- '--[a-z-]+')" -- "$2")
    fi
}

complete -o default -F _leeway_gui leeway-gui
