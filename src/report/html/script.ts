/** The page's only script. It holds no data, and the page reads in full without it. */
export const SCRIPT = `
const all = (selector) => [...document.querySelectorAll(selector)];
const results = all(".result");
const form = document.querySelector("form");
const announce = (text) => (document.querySelector("[role=status]").textContent = text);

function filter() {
  const chosen = new FormData(form);
  const standings = chosen.getAll("standing");
  const words = chosen.get("search").toLowerCase().split(" ").filter(Boolean);
  for (const result of results) {
    const text = words.length > 0 ? result.textContent.toLowerCase() : "";
    result.hidden = !(
      standings.includes(result.dataset.standing) &&
      ["party", "area", "server"].every((key) => !chosen.get(key) || chosen.get(key) === result.dataset[key]) &&
      words.every((word) => text.includes(word))
    );
  }
  announce(results.filter((result) => !result.hidden).length + " of " + results.length + " shown");
}

function reveal(hash) {
  const result = document.getElementById(hash.slice(1));
  if (!results.includes(result)) return;
  result.hidden = false;
  result.open = true;
  result.scrollIntoView();
  result.querySelector("summary").focus();
}

function showMarks(result) {
  for (const bytes of result.querySelectorAll("pre")) {
    const mark = bytes.querySelector("mark");
    if (mark && mark.offsetTop > bytes.clientHeight - 40) bytes.scrollTop = mark.offsetTop - 80;
  }
}

const actions = {
  theme() {
    const root = document.documentElement;
    root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
  },
  fold() {
    const shown = results.filter((result) => !result.hidden);
    const open = shown.some((result) => !result.open);
    for (const result of shown) result.open = open;
  },
  async copy(button) {
    const source = button.closest(".copyable").querySelector("pre");
    try {
      await navigator.clipboard.writeText(source.textContent + "\\n");
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  },
};

for (const control of all("[data-scripted]")) control.hidden = false;
addEventListener("click", ({ target }) => actions[target.dataset.action]?.(target));
addEventListener("hashchange", () => reveal(location.hash));
document.addEventListener("toggle", ({ target }) => showMarks(target), true);
all(".result[open]").forEach(showMarks);
if (form) {
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  filter();
  reveal(location.hash);
}
`;
