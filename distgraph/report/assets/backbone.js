// Rotatable backbones, drawn by 3Dmol.js from Cα atoms alone.
"use strict";

const RIBBON = { arrows: true };
const WIRE = { width: 0.25, thickness: 0.25 };
const LABEL = {
  fontSize: 12, fontColor: "black", backgroundColor: "white", backgroundOpacity: 0.85,
  inFront: true, screenOffset: { x: 8, y: -4 },
};

const colourOf = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

// 3Dmol faces a ribbon by its carbonyl oxygens, which stand across the plane of three Cα atoms.
function carbonyl(before, at, after) {
  const [a, b] = [before, after].map((point) => point.map((value, axis) => value - at[axis]));
  const across = [0, 1, 2].map((i) => b[(i + 1) % 3] * a[(i + 2) % 3] - b[(i + 2) % 3] * a[(i + 1) % 3]);
  const length = Math.hypot(...across);
  return at.map((value, axis) => value + (length ? across[axis] / length : 1));
}

function atomsOf({ ca, breaks, states }) {
  const points = Array.from({ length: ca.length / 3 }, (_, i) => ca.slice(3 * i, 3 * i + 3).map((tenths) => tenths / 10));
  let piece = 0;
  return points.flatMap((at, i) => {
    if (i === breaks[piece]) piece += 1;
    const state = states[i] ?? "l";
    const residue = {
      resi: i, resn: "ALA", chain: `${piece}`, reschain: piece, ss: state === "l" ? "c" : state,
      ssbegin: state !== "l" && states[i - 1] !== state, ssend: state !== "l" && states[i + 1] !== state,
    };
    const oxygen = carbonyl(points[i - 1] ?? at, at, points[i + 1] ?? at);
    return [["CA", "C", at], ["O", "O", oxygen]].map(([atom, elem, [x, y, z]]) => ({ ...residue, atom, elem, x, y, z }));
  });
}

class Backbones {
  constructor(box) {
    if (document.createElement("canvas").getContext("webgl")) {
      this.viewer = $3Dmol.createViewer(box, { antialias: false, upscale: true, cartoonQuality: 6 });
    } else {
      box.textContent = "This browser has no WebGL, which the 3D view needs.";
    }
  }

  load(chains) {
    this.viewer?.removeAllModels();
    this.models = chains.map((chain) => {
      const model = this.viewer?.addModel();
      model?.addAtoms(atomsOf(chain));
      return model;
    });
    this.viewer?.zoomTo();
  }

  // `colours` has a function from residue to colour for each chain. The first chain is a ribbon, or
  // only its residues in `focus`; all else is a wire, which hides nothing. `beads` maps residues to
  // their names, and `links` joins pairs of them.
  paint(colours, { focus = null, beads = new Map(), links = [] } = {}) {
    if (!this.viewer) return;
    this.viewer.removeAllShapes();
    if (this.labelled) this.viewer.removeAllLabels(); // It costs a redraw.
    this.labelled = beads.size > 0;
    const [first] = this.models;
    const cartoon = (chain, shape) => ({ cartoon: { ...shape, colorfunc: (atom) => colours[chain](atom.resi) } });
    this.models.forEach((model, chain) => model.setStyle({}, cartoon(chain, focus || chain > 0 ? WIRE : RIBBON)));
    if (focus) first.setStyle({ resi: focus }, cartoon(0, RIBBON));
    const place = (resi) => first.selectedAtoms({ resi, atom: "CA" }).map(({ x, y, z }) => ({ x, y, z }))[0];
    for (const [residue, name] of beads) {
      this.viewer.addSphere({ center: place(residue), radius: 1.1, color: colours[0](residue) });
      this.viewer.addLabel(name, { ...LABEL, position: place(residue) }, undefined, true);
    }
    for (const [start, end] of links.map((pair) => pair.map(place))) {
      this.viewer.addCylinder({ start, end, radius: 0.22, color: colourOf("ink") });
    }
    this.viewer.render();
  }
}

// The viewer takes a moment to start, so it waits until it is about to be seen.
function whenNear(box, start) {
  const observer = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) {
      observer.disconnect();
      start(new Backbones(box));
    }
  }, { rootMargin: "200px" });
  observer.observe(box);
}
