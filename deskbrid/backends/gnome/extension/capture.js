// The Shell crashes on an area that it cannot paint: one on no monitor, or past the largest texture.
const SURELY_PAINTED_PIXELS = 4096;
/** By the Shell's list of monitors, which it replaces at each change: whether all fit one texture. */
const fitsOneTexture = new WeakMap();

/** How many pixels an area and a monitor share. */
function shared([x, y, width, height], monitor) {
    const along = (start, size, other, otherSize) =>
        Math.max(0, Math.min(start + size, other + otherSize) - Math.max(start, other));
    return along(x, width, monitor.x, monitor.width) * along(y, height, monitor.y, monitor.height);
}

function mayBeTooLarge(area, monitors) {
    const [, , width, height] = area, touched = monitors.filter(each => shared(area, each));
    if (!touched.length)
        throw new Refusal('DoesNotExist', 'The monitor has gone');
    const scale = Math.max(...touched.map(each => global.display.get_monitor_scale(each.index)));
    return shared(area, touched[0]) < width * height && Math.max(width, height) * scale > SURELY_PAINTED_PIXELS;
}

/** This way of painting fails with an error. */
function canPaintAll(monitors) {
    if (!fitsOneTexture.has(monitors))
        fitsOneTexture.set(monitors, finished(new Shell.Screenshot(), 'screenshot_stage_to_content').then(() => true, () => false));
    return fitsOneTexture.get(monitors);
}

/** Writes each area to its socket as PNG. All are taken at once, and compressed side by side. */
async function capture(areas, streams) {
    try {
        await animationsEnded();
        const {monitors} = Main.layoutManager;
        if (areas.filter(area => mayBeTooLarge(area, monitors)).length && !await canPaintAll(monitors))
            throw new Refusal('InvalidArgs', 'The desktop is too large for the graphics card to paint at once. Capture one monitor');
        if (monitors !== Main.layoutManager.monitors)
            throw new Refusal('Failed', 'The monitors changed meanwhile. Try again');
        refuseWhileLocked();
    } catch (error) {
        streams.forEach(stream => stream.close(null));
        throw error;
    }
    await Promise.all(streams.map((stream, index) =>
        finished(new Shell.Screenshot(), 'screenshot_area', ...areas[index], stream.output_stream)
            .finally(() => stream.close(null))));
}
