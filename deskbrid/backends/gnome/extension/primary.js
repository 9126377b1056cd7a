const PRIMARY = Meta.SelectionType.SELECTION_PRIMARY;

// GJS cannot implement read_async. An empty source in memory fails every read, and then has the
// last word in read_finish. So one content can have several names, and reads can be heard.
const Offer = GObject.registerClass({GTypeName: 'DeskbridOffer'}, class extends Meta.SelectionSourceMemory {
    vfunc_get_mimetypes() {
        return this.names;
    }

    vfunc_read_finish() {
        this.onRead();
        return Gio.MemoryInputStream.new_from_bytes(this.content);
    }
});

const splice = (source, target) => finished(target, 'splice_async', source,
    Gio.OutputStreamSpliceFlags.CLOSE_TARGET, GLib.PRIORITY_DEFAULT, null);

/** The primary selection, which Mutter's own D-Bus interface leaves out. */
class Primary {
    constructor() {
        this._selection = global.display.get_selection();
        this._offer = null;
        this._handlers = new Handlers();
        this._handlers.add(this._selection, 'owner-changed', (_, type, owner) => {
            if (type === PRIMARY)
                this._offer = owner instanceof Offer ? owner : null;
        });
    }

    end() {
        this._handlers.end();
        this.withdraw(this._offer?.client);
    }

    describe(client) {
        return {names: this._selection.get_mimetypes(PRIMARY), is_yours: this._offer?.client === client};
    }

    /** Answers why there is no content, if there is none. */
    async read(name, stream, limit) {
        // Given a limit, Mutter drops whatever a stream does not take at once. Memory takes all.
        const memory = Gio.MemoryOutputStream.new_resizable();
        try {
            await finished(this._selection, 'transfer_async', PRIMARY, name, limit, memory, null);
            memory.close(null);
            await splice(Gio.MemoryInputStream.new_from_bytes(memory.steal_as_bytes()), stream.output_stream);
            return null;
        } catch (error) {
            return error.message;
        } finally {
            stream.close(null);
        }
    }

    async write(client, names, stream, onRead) {
        const memory = Gio.MemoryOutputStream.new_resizable();
        await splice(stream.input_stream, memory).finally(() => stream.close(null));
        const offer = Object.assign(new Offer(), {client, names, onRead, content: memory.steal_as_bytes()});
        this._selection.set_owner(PRIMARY, offer);
        if (!names.length)
            this.withdraw(client);
    }

    withdraw(client) {
        if (this._offer && this._offer.client === client)
            this._selection.unset_owner(PRIMARY, this._offer);
    }
}
