#compdef deskbrid
# zsh completion for deskbrid, which works out the candidates.
_deskbrid() {
    local reply line typed=$PREFIX
    local -a described
    [[ $compstate[quote] == "'" ]] || typed=${(Q)typed}
    if ! reply=$(${(Q)words[1]} --complete zsh "${(@Q)words[1,CURRENT-1]}" "$typed" 2>/dev/null); then
        compset -P '--*='
        _files
        return
    fi
    for line in ${(0)reply}; do
        typed=${${${line%%$'\t'*}//\\/\\\\}//:/\\:}
        described+=("$typed${${line#*$'\t'}:+:${line#*$'\t'}}")
    done
    _describe deskbrid described
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _deskbrid "$@"
else
    compdef _deskbrid deskbrid
fi
