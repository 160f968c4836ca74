
// The wipe and the pixel zoom of a failure. evidence.rs says how the pixels are packed.
{
  // The pixels across a zoomed view at each step of its slider; odd, so that one is in the middle.
  const SPANS = [63, 31, 15, 9, 5];
  const ZOOM_SIDE = 315;
  const MARKS = [{ name: "allowed" }, { name: "wrong", colour: [230, 0, 0] }, { name: "unchecked", colour: [255, 170, 0] }];
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

  async function decode(address) {
    const image = new Image();
    image.src = address;
    await image.decode();
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, image.width, image.height);
  }

  async function unpack(packed) {
    const names = ["actual", "difference", "extras", "flip"];
    const [actual, difference, extras, flip] = await Promise.all(names.map((name) => decode(packed[name])));
    const [reference, mask] = [0, 1].map(() => new ImageData(actual.width, actual.height));
    for (let at = 0; at < actual.data.length; at += 4) {
      let sum = 0;
      for (let c = at; c < at + 3; c++) {
        sum += reference.data[c] = (actual.data[c] + difference.data[c]) % 256;
      }
      for (let c = 0; c < 3; c++) {
        mask.data[at + c] = MARKS[extras.data[at + 2]].colour?.[c] ?? 170 + sum / 9;
      }
      reference.data[at + 3] = mask.data[at + 3] = 255;
    }
    return { actual, reference, mask, flip, extras };
  }

  function paint(canvas, { width, height }, draw) {
    Object.assign(canvas, { width, height });
    draw(canvas.getContext("2d"));
  }

  const show = (canvas, image) => paint(canvas, image, (context) => context.putImageData(image, 0, 0));

  function magnify(button, x, y, span) {
    const [whole, zoom] = button.querySelectorAll("canvas");
    const [reach, cell] = [(span - 1) / 2, ZOOM_SIDE / span];
    paint(zoom, { width: ZOOM_SIDE, height: ZOOM_SIDE }, (context) => {
      context.imageSmoothingEnabled = false;
      context.drawImage(whole, x - reach, y - reach, span, span, 0, 0, ZOOM_SIDE, ZOOM_SIDE);
      for (const [colour, margin] of [["#fff", 1.5], ["#000", 4.5]]) {
        Object.assign(context, { strokeStyle: colour, lineWidth: 3 });
        context.strokeRect(reach * cell - margin, reach * cell - margin, cell + 2 * margin, cell + 2 * margin);
      }
    });
  }

  async function start(problem, viewer) {
    const find = (selector) => viewer.querySelector(selector);
    const layers = await unpack(viewer.dataset);
    const { width, height } = layers.actual;
    const [left, top] = [viewer.dataset.left, viewer.dataset.top].map(Number);
    const [stage, wipe, zoom] = [".stage", ".wipe input", ".magnify input"].map(find);
    const buttons = [...viewer.querySelectorAll(".layers button")];
    const isInside = (x, y) => x >= 0 && y >= 0 && x < width && y < height;
    let [x, y] = [width >> 1, height >> 1];

    function aim(column, row) {
      if (isInside(column, row)) [x, y] = [column, row];
      const [span, at] = [SPANS[zoom.value], 4 * (y * width + x)];
      buttons.forEach((button) => magnify(button, x, y, span));
      const share = (part, whole) => `${(100 * part) / whole}%`;
      Object.assign(find(".sight").style, {
        left: share(x + 0.5, width),
        top: share(y + 0.5, height),
        width: share(span, width),
        height: share(span, height),
      });
      const [actualAlpha, referenceAlpha, mark] = layers.extras.data.slice(at, at + 3);
      const rgba = (image, alpha) => [...image.data.slice(at, at + 3), alpha].join(" ");
      find("output").textContent = [
        `Pixel      (${left + x}, ${top + y}), ${MARKS[mark].name}`,
        `Actual     ${rgba(layers.actual, actualAlpha)}`,
        `Reference  ${rgba(layers.reference, referenceAlpha)}`,
      ].join("\n");
    }

    function choose(chosen) {
      show(find(".under"), layers[chosen.value]);
      find(".wipe span").textContent = chosen.textContent;
      buttons.forEach((button) => button.setAttribute("aria-pressed", button === chosen));
    }

    viewer.querySelectorAll("[data-layer]").forEach((canvas) => show(canvas, layers[canvas.dataset.layer]));
    stage.classList.toggle("enlarged", width < stage.clientWidth);
    buttons.forEach((button) => (button.onclick = () => choose(button)));
    choose(buttons[1]);
    wipe.oninput = () => stage.style.setProperty("--wipe", `${wipe.value}%`);
    zoom.oninput = () => aim(x, y);
    stage.onpointerdown = stage.onpointermove = (event) => {
      if (!event.buttons) return;
      const box = stage.getBoundingClientRect();
      const column = Math.floor(((event.clientX - box.left) / box.width) * width);
      aim(column, Math.floor(((event.clientY - box.top) / box.height) * height));
    };
    stage.onkeydown = (event) => {
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      aim(x + step[0], y + step[1]);
    };
    for (const button of problem.querySelectorAll(".worst button")) {
      const place = [button.dataset.x - left, button.dataset.y - top];
      button.disabled = !isInside(...place);
      button.onclick = () => aim(...place);
    }
    aim(viewer.dataset.x - left, viewer.dataset.y - top);
  }

  // A problem's pixels are unpacked when it is first opened.
  for (const viewer of document.querySelectorAll(".viewer")) {
    const problem = viewer.closest("details");
    if (problem.open) start(problem, viewer);
    else problem.addEventListener("toggle", () => start(problem, viewer), { once: true });
  }
  for (const link of document.querySelectorAll('a[href^="#problem-"]')) {
    link.onclick = () => (document.querySelector(link.hash).open = true);
  }
}
