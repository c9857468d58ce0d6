"use strict";
const form = document.getElementById("filters");
const results = document.getElementById("results");
const fields = ["outcome", "contract", "text"];
const groups = document.querySelectorAll(".group");
const items = Array.from(document.querySelectorAll("[data-outcome]"), (node) => {
  const cell = (node.dataset.cell ?? node.title.slice(0, node.title.lastIndexOf(": "))).toLowerCase();
  const text = [cell, node.dataset.outcome, node.dataset.text ?? node.textContent, node.closest(".scenario")?.dataset.text].join(" ").toLowerCase();
  return {
    node, cell, text,
    outcome: node.dataset.outcome,
    contract: node.closest("[data-contract]").dataset.contract,
    words: ` ${text} ${cell.replace(/[/,+]/g, " ")} `,
  };
});
const marks = items.filter((item) => item.node.matches(".mark"));

// A word that is the whole name of a clause, a gap, a cell or an axis's value matches no longer name.
const names = new Set([
  ...Array.from(document.querySelectorAll("[data-name]"), (node) => node.dataset.name.toLowerCase()),
  ...marks.flatMap(({ cell }) => [cell, ...cell.split(/[/,+]/).filter((part) => part.includes("="))]),
]);

// filter returns whether anything appeared or went.
function filter() {
  const [outcome, contract, text] = fields.map((name) => form.elements[name].value);
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  let changed = false;
  for (const item of items) {
    const shown = (outcome === "not-passed" ? item.outcome !== "passed" : !outcome || item.outcome === outcome) &&
      (!contract || item.contract === contract) &&
      words.every((word) => names.has(word) ? item.words.includes(` ${word} `) : item.text.includes(word));
    if (item.node.hidden === shown) {
      item.node.hidden = !shown;
      changed = true;
    }
  }
  for (const group of changed ? groups : []) {
    group.hidden = !group.querySelector("[data-outcome]:not([hidden])");
  }
  const count = marks.filter((item) => !item.node.hidden).length;
  form.elements.shown.value = count + " of " + marks.length + " cells";
  document.getElementById("none").hidden = count > 0 || marks.length === 0;
  return changed;
}

let addressed = true;

function setAddress(hash) {
  const address = new URL(location);
  for (const name of fields) {
    address.searchParams.delete(name);
    if (form.elements[name].value) address.searchParams.set(name, form.elements[name].value);
  }
  address.hash = hash;
  try {
    history.replaceState(null, "", address);
  } catch {
    // A sandboxed page, such as a CI system's preview, may not change its address.
    addressed = false;
  }
}

function targetOf(hash) {
  const position = /^#cell-(\d+)$/.exec(hash);
  if (position) return document.querySelector(`[data-position="${position[1]}"]`) ?? document.getElementById("cells");
  // Some programs escape the punctuation of a link that is pasted into them.
  return document.getElementById(hash.slice(1)) ?? document.getElementById(hash.slice(1).replace(/%(2[BCF]|3D)/gi, decodeURIComponent));
}

// Not every browser opens a fold to show a link's target, and none undoes a filter.
function reveal(hash) {
  const target = targetOf(hash);
  if (!target) return;
  if (target.closest("[hidden]")) {
    form.reset();
    filter();
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  const box = target.getBoundingClientRect();
  if (!target.matches(".mark") || box.top < form.getBoundingClientRect().bottom || box.bottom > innerHeight || box.right > innerWidth) target.scrollIntoView();
  setAddress(target.id);
}

function filterByAddress() {
  const query = new URLSearchParams(location.search);
  for (const name of fields) {
    const field = form.elements[name];
    field.value = query.get(name) ?? "";
    // Another release may lack the choice.
    if (field.selectedIndex < 0) field.value = "";
  }
  filter();
}

form.hidden = false;
form.addEventListener("input", () => {
  // The matches start right under the filters, which stay where they are on the screen.
  const passed = () => form.getBoundingClientRect().bottom - results.getBoundingClientRect().top;
  if (filter() && passed() > 1) scrollBy(0, -passed());
  setAddress("");
});
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const finding = event.target.closest(".finding > summary")?.parentElement;
  if (link?.hash === location.hash) {
    reveal(link.hash);
  } else if (finding) {
    setAddress(finding.open ? "" : finding.querySelector(".body").id);
  } else if (event.target.matches(".mark[id]")) {
    const [x, y] = [scrollX, scrollY];
    location.hash = event.target.id;
    scrollTo(x, y);
  }
});
addEventListener("hashchange", () => reveal(location.hash));
// Where the address cannot be changed, it has no filter to go back to.
addEventListener("popstate", () => addressed && filterByAddress());
addEventListener("pageshow", filter);
filterByAddress();
reveal(location.hash);
