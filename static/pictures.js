// Screenshots that were chosen or pasted, shown until their entry is saved.
(() => {
  function choose(input, files) {
    const all = new DataTransfer();
    for (const file of files) all.items.add(file);
    input.files = all.files;
    show(input);
  }

  function show(input) {
    const files = [...input.files];
    const items = files.map((file) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 192, height: 120 });
      createImageBitmap(file).then((picture) => draw(canvas, picture), () => {}); // the server says what is wrong
      const remove = Object.assign(document.createElement("button"), { type: "button", className: "button quiet small", textContent: "Remove" });
      remove.ariaLabel = `Remove ${file.name}`;
      remove.addEventListener("click", () => {
        choose(input, files.filter((other) => other !== file));
        input.focus();
      });
      const item = document.createElement("li");
      item.append(canvas, remove);
      return item;
    });
    input.form.querySelector(".unsaved").replaceChildren(...items);
    input.form.querySelector("[data-unsaved]").textContent = files.length ? `${files.length} to be added when you save.` : "";
  }

  function draw(canvas, picture) {
    const scale = Math.min(canvas.width / picture.width, canvas.height / picture.height);
    const [width, height] = [picture.width * scale, picture.height * scale];
    canvas.getContext("2d").drawImage(picture, (canvas.width - width) / 2, (canvas.height - height) / 2, width, height);
  }

  document.addEventListener("change", ({ target }) => target.matches("[data-paste]") && show(target));
  document.addEventListener("paste", (event) => {
    const input = document.querySelector("form:not([inert]) [data-paste]");
    const pictures = [...event.clipboardData.files].filter((file) => file.type.startsWith("image/"));
    // Spreadsheets copy cells as a picture too, and in a field it is their text that is wanted.
    const isText = event.clipboardData.getData("text/plain") && document.activeElement.matches("textarea, input:not([type=file])");
    if (!input || !pictures.length || isText) return;
    event.preventDefault();
    input.closest("details").open = true;
    choose(input, [...input.files, ...pictures]);
    input.form.querySelector("[data-unsaved]").scrollIntoView({ block: "nearest" });
  });
})();
