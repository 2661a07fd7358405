const $ = (selector) => document.querySelector(selector);
const svgElement = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);
let latest;

function say(message, isError = false) {
  $("#status").textContent = message;
  $("#status").classList.toggle("error", isError);
}

function outline(line) {
  const polygon = svgElement("polygon");
  polygon.setAttribute("points", line.polygon.join(" "));
  const title = polygon.appendChild(svgElement("title"));
  title.textContent = `${line.text} (${Math.round(100 * line.confidence)}%)`;
  return polygon;
}

function show(file, result) {
  URL.revokeObjectURL($("image").getAttribute("href"));
  $("image").setAttribute("href", URL.createObjectURL(file));
  $("svg").setAttribute("viewBox", `0 0 ${result.width} ${result.height}`);
  $("g").replaceChildren(...result.lines.map(outline));
  $("textarea").value = result.lines.map((line) => line.text).join("\n");
  $("main").hidden = false;
  const count = result.lines.length;
  say(`${file.name}: ${count || "no"} line${count === 1 ? "" : "s"}`);
}

async function read(file) {
  if (!file) return;
  latest = file;
  $("main").hidden = true;
  say(`Reading ${file.name}…`);
  try {
    const reply = await fetch("read", { method: "POST", body: file });
    const result = await reply.json();
    if (!reply.ok) throw new Error(result.error);
    if (file === latest) show(file, result);
  } catch (error) {
    if (file === latest) say(`${file.name}: ${error.message}`, true);
  }
}

$("#file").addEventListener("change", (event) => read(event.target.files[0]));
document.addEventListener("paste", (event) => read(event.clipboardData.files[0]));
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    if (name === "drop") read(event.dataTransfer.files[0]);
  });
}
$("button").addEventListener("click", () => {
  $("textarea").select();
  document.execCommand("copy"); // navigator.clipboard is missing on plain HTTP
});
