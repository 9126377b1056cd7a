# fish completion for deskbrid, which works out the candidates.
function __deskbrid_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    $words[1] --complete fish $words "$(string unescape -- $typed)" 2>/dev/null | string split0
    if test $pipestatus[1] = 1
        __fish_complete_path "$typed"
    end
end

complete --command deskbrid --no-files --arguments '(__deskbrid_complete)'
