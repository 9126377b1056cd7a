-- Hyprland needs an XDG_RUNTIME_DIR of at most 25 bytes, or its sockets' paths are too long.
hl.monitor({ output = "", mode = "preferred", position = "auto", scale = 1 })
hl.config({
    animations = { enabled = false },
    decoration = { blur = { enabled = false }, shadow = { enabled = false } },
    misc = { disable_hyprland_logo = true, disable_splash_rendering = true,
             disable_watchdog_warning = true, disable_hyprland_guiutils_check = true,
             enable_anr_dialog = false },
    render = { cm_enabled = false },
    input = { repeat_rate = 0 },  -- A slow frame between press and release would repeat the key.
    ecosystem = { no_update_news = true, no_donation_nag = true },
})
hl.on("hyprland.start", function()
    hl.exec_cmd("cd $XDG_RUNTIME_DIR && env >session.part && mv session.part session.env")
end)
