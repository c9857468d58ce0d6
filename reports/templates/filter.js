"use strict";
const form = document.getElementById("filters");
const groups = document.querySelectorAll(".group");
const items = Array.from(document.querySelectorAll("[data-outcome]"), (node) => ({
  node,
  contract: node.closest("[data-contract]").dataset.contract,
  text: [node.title, node.dataset.text ?? node.textContent, node.closest(".scenario")?.dataset.text].join(" ").toLowerCase(),
}));
const marks = items.filter((item) => item.node.matches(".mark"));

function filter() {
  const outcome = form.elements.outcome.value;
  const contract = form.elements.contract.value;
  const words = form.elements.text.value.toLowerCase().split(/\s+/);
  for (const item of items) {
    item.node.hidden = !((!outcome || item.node.dataset.outcome === outcome) &&
      (!contract || item.contract === contract) && words.every((word) => item.text.includes(word)));
  }
  for (const group of groups) {
    group.hidden = !group.querySelector("[data-outcome]:not([hidden])");
  }
  form.elements.shown.value = marks.filter((item) => !item.node.hidden).length + " of " + marks.length + " cells";
}

// Not every browser opens a fold to show a link's target, and none undoes a filter.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    form.reset();
    filter();
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target.scrollIntoView();
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash ?? ""));
addEventListener("pageshow", filter);
filter();
reveal(location.hash);
