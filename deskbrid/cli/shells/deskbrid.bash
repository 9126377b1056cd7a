# bash completion for deskbrid, which works out the candidates and quotes them.
_deskbrid() {
    mapfile -d '' COMPREPLY < <("$1" --complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
    wait $! || compopt -o default
}
complete -F _deskbrid deskbrid
