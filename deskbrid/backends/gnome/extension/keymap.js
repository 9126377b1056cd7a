const KEY_NAMES = new Map([[49, 'TLDE'], [51, 'BKSL'], [94, 'LSGT'], [97, 'AB11'], [132, 'AE13']]);
for (const [row, first, count] of [['AE', 10, 12], ['AD', 24, 12], ['AC', 38, 11], ['AB', 52, 10]]) {
    for (let index = 0; index < count; index++)
        KEY_NAMES.set(first + index, row + String(index + 1).padStart(2, '0'));
}
// Longer than a daemon waits for an app. A hung daemon must not keep the user's keyboard.
const LONGEST_LOAN_MS = 35000;

/** The user's layouts, and a stand-in with the characters that they lack. No setting changes. */
class Keymap {
    constructor() {
        /** Rises whenever keys come to mean something else. */
        this.serial = 1;
        this.borrower = null;
        this._manager = KeyboardManager.getKeyboardManager();
        this._sources = InputSources.getInputSourceManager();
        this._handlers = new Handlers();
        this._handlers.add(global.backend, 'keymap-changed keymap-layout-group-changed', () => this.serial++);
    }

    end() {
        this._handlers.end();
        this.giveBack().catch(logError);
    }

    describe() {
        const source = this._sources.currentSource;
        return {
            serial: this.serial,
            layout: this._manager.currentLayout?.groupIndex ?? 0,
            modifiers: global.get_pointer()[2] & CORE_MODIFIERS,
            is_borrowed: this.borrower !== null,
            input_method: source?.type === 'ibus' ? source.displayName : '',
        };
    }

    layouts() {
        return Object.values(this._sources.inputSources).map(source => ({
            index: source.index,
            name: source.type === 'xkb' ? source.id.replace(/\+(.*)/, '($1)') : source.id,
            description: source.displayName,
            is_active: source === this._sources.currentSource,
        }));
    }

    activate(index) {
        this._sources.inputSources[index]?.activate(true);
    }

    /** `keys` has five keysyms for each keycode: plain, Shift, AltGr, both, and Caps Lock. */
    async borrow(borrower, keys) {
        const lines = keys.filter(([code]) => KEY_NAMES.has(code)).map(([code, keysyms]) => {
            const symbols = keysyms.map(keysym => keysym ? `0x${keysym.toString(16)}` : 'NoSymbol');
            return `replace key <${KEY_NAMES.get(code)}> { type[Group1] = "FOUR_LEVEL_PLUS_LOCK", [${symbols}] };`;
        });
        const path = `${GLib.get_user_runtime_dir()}/deskbrid-keymap-${GLib.uuid_string_random()}`;
        GLib.file_set_contents(path, `default xkb_symbols { name[Group1] = "Deskbrid";\n${lines.join('\n')}\n};\n`);
        // From 50 on, a remote desktop can have brought a keymap of its own.
        if (!this.borrower)
            this._foreign = SHELL_VERSION >= 50 && this._manager.isExternal() && global.backend.get_keymap_description();
        this.borrower = borrower;
        this.renew();
        try {
            // XKB takes a layout's name as a path below its own folders.
            await this._set(`${'../'.repeat(16)}${path.slice(1)}`);
        } finally {
            GLib.unlink(path);
        }
    }

    renew() {
        if (this._timer)
            clearTimeout(this._timer);
        this._timer = this.borrower && setTimeout(() => this.giveBack().catch(logError), LONGEST_LOAN_MS);
    }

    async giveBack() {
        if (!this.borrower)
            return;
        this.borrower = null;
        this.renew();
        const backend = global.backend, index = this._manager.currentLayout?.groupIndex ?? 0;
        if (SHELL_VERSION >= 50) {
            const isForeign = this._foreign && this._manager.isExternal();
            const keymap = isForeign ? [this._foreign, 0] : [this._manager._ourKeymapDescription, index];
            await finished(backend, 'set_keymap_async', ...keymap, null);
            return;
        }
        const {layouts, variants, options, model} = this._manager._currentKeymap;
        await this._set(layouts, variants, options, model);
        if (SHELL_VERSION === 49)
            await finished(backend, 'set_keymap_layout_group_async', index, null);
        else
            backend.lock_layout_group(index);
    }

    _set(layouts, variants = '', options = '', model = 'pc105') {
        const backend = global.backend, names = [layouts, variants, options, model];
        if (SHELL_VERSION >= 50) {
            // The top bar shows these.
            const labels = [['Deskbrid'], [this._manager.shortName ?? '']];
            const description = Meta.KeymapDescription.new_from_rules(model, layouts, variants, options, ...labels);
            return finished(backend, 'set_keymap_async', description, 0, null);
        }
        if (SHELL_VERSION === 49)
            return finished(backend, 'set_keymap_async', ...names, null);
        // The model came with 46.
        return backend.set_keymap(...names.slice(0, backend.set_keymap.length));
    }
}
