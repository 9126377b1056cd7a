const SHELL_VERSION = parseInt(Config.PACKAGE_VERSION);

/** Becomes the D-Bus error that ends in `word`. */
class Refusal extends Error {
    constructor(word, message) {
        super(message);
        this.word = word;
    }
}

/** Signal handlers that end together. */
class Handlers {
    constructor() {
        this._connected = [];
    }

    add(object, signals, handler) {
        for (const signal of signals.split(' '))
            this._connected.push([object, object.connect(signal, handler)]);
    }

    end() {
        for (const [object, id] of this._connected.splice(0))
            object.disconnect(id);
    }
}

/** Calls `act`, and resolves at the object's next such signal, or else after `ms`. */
async function signalled(object, signals, ms, act) {
    const handlers = new Handlers();
    let timer;
    try {
        await new Promise(resolve => {
            timer = setTimeout(resolve, ms);
            handlers.add(object, signals, () => resolve());
            act();
        });
    } finally {
        clearTimeout(timer);
        handlers.end();
    }
}

/** The result of an asynchronous method, whether or not the Shell has promisified it. */
function finished(object, name, ...args) {
    return new Promise((resolve, reject) => {
        object[name](...args, (_, result) => {
            try {
                resolve(object[`${name.replace(/_async$/, '')}_finish`](result));
            } catch (error) {
                reject(error);
            }
        });
    });
}
