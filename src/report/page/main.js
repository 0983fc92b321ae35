// Shows the view that the address names, such as `#source/0/42`.

const VIEWS = { summary: showSummary, source: showSource, function: showFunction };

function navigate() {
  const [wanted, ...numbers] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "summary";
  document.querySelectorAll("nav a").forEach((link) => link.classList.toggle("current", link.dataset.view === name));
  // A fresh element, so that a view which is still unpacking cannot draw over a later one.
  const root = html("main", { id: "view" });
  document.getElementById("view").replaceWith(root);
  VIEWS[name](root, ...numbers.map(Number));
}

document.title = `${data.title} - Jib report`;
document.getElementById("title").textContent = data.title;
addEventListener("hashchange", navigate);
navigate();
