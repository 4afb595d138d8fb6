// The example structures: choosing a pattern or a node lights it up in all three views.
"use strict";

const examples = readJson(document.getElementById("examples-data"));
const chooser = document.getElementById("structure");
const panels = document.querySelectorAll('[data-panel-of="structure"]');
const [chips, where, another] = ["chips", "where", "another"].map((id) => document.getElementById(id));
const STATE_COLOURS = { h: colourOf("helix"), s: colourOf("strand"), l: "#b9c1ca" };
const FADED_COLOURS = { h: "#f3bfb4", s: "#a9cfe4", l: "#e0e4e8" };
const LIT = colourOf("lit");

let backbones = null;
let lit = null; // An occurrence: see `Place` in examples.py.

const current = () => examples[chooser.selectedIndex];

function paint() {
  const { states } = current().chain;
  const residues = new Set(lit?.residues);
  const palette = lit ? FADED_COLOURS : STATE_COLOURS;
  const colour = (residue) => (residues.has(residue) ? LIT : palette[states[residue] ?? "l"]);
  const motif = lit && { beads: new Map(lit.names.map((name, i) => [lit.residues[i], name])), links: lit.links };
  backbones?.paint([colour], { focus: lit?.residues, ...motif });
}

function light(occurrence, pattern = null, text = occurrence?.text) {
  lit = occurrence;
  const nodes = new Set(lit?.nodes);
  const panel = panels[chooser.selectedIndex];
  panel.classList.toggle("choosing", lit !== null);
  for (const mark of panel.querySelectorAll("[data-node], [data-edge]")) {
    const ends = (mark.dataset.node ?? mark.dataset.edge).split(" ");
    mark.classList.toggle("lit", ends.every((end) => nodes.has(Number(end))));
  }
  for (const chip of chips.children) chip.ariaPressed = chip.title === pattern;
  where.textContent = text ?? "Choose a pattern, or a node of the graph, to light up its residues.";
  another.hidden = true;
  paint();
}

function lightPattern(pattern, number = 0) {
  const found = current().occurrences[pattern];
  const which = found.length > 1 ? `, place ${number + 1}` : "";
  light(found[number], pattern, `${pattern}${which}: ${found[number].text}`);
  another.hidden = found.length < 2;
  another.onclick = () => lightPattern(pattern, (number + 1) % found.length);
}

function showExample() {
  chips.replaceChildren(...Object.keys(current().occurrences).map((pattern) => {
    const onclick = () => (chip.ariaPressed === "true" ? light(null) : lightPattern(pattern));
    const chip = element("button", { className: "chip", title: pattern, onclick }, picture(pattern));
    return chip;
  }));
  backbones?.load([current().chain]);
  light(null);
}

chooser.addEventListener("change", showExample);
document.querySelectorAll("[data-node]").forEach((mark) => {
  mark.onclick = () => {
    const node = current().nodes[mark.dataset.node];
    light(lit === node ? null : node);
  };
});
document.querySelectorAll("button.card").forEach((card) => {
  card.onclick = () => {
    reveal(chooser.options[card.dataset.example]);
    lightPattern(card.dataset.pattern);
  };
});
showExample();
whenNear(document.querySelector(".viewer"), (started) => {
  backbones = started;
  backbones.load([current().chain]);
  paint();
});
