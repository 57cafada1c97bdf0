// Says so if the board's scripts fail. They have run by the time that the page has loaded, and removed its notice.

addEventListener("load", () => {
  const loading = document.querySelector("#loading");
  if (!loading) return;
  loading.remove();
  document.querySelector("#unloaded")?.removeAttribute("hidden");
});
