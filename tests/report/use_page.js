// Runs inside the report of Recorded, after the page's own script. tools/check-report reads the verdict.
{
  const all = selector => [...document.querySelectorAll(selector)];
  const frame = name => all(".frame").find(element => element.textContent === name);
  const width = name => frame(name).getBoundingClientRect().width;
  const check = (holds, complaint) => {
    if (!holds) throw new Error(complaint);
  };
  const search = text => {
    document.getElementById("search").value = text;
    document.getElementById("search").dispatchEvent(new Event("input"));
  };
  try {
    check(frame("\x3c/script><b>\"é\u0000😀&") && all("b").length === 0, "a thread's name is not shown as text");
    const whole = width("all threads");
    check(width("Recorded.split") < 0.9 * whole, "split fills the graph before any zoom");
    frame("Recorded.split").click();
    check(width("Recorded.split") === whole && !frame("Recorded.deflate"), "a click does not zoom");
    check(width("Recorded.seven") > width("Recorded.three"), "the inlined methods are out of proportion");
    document.getElementById("reset").click();
    check(frame("Recorded.deflate"), "reset does not zoom out");

    search("DEFLATE");
    check(all(".match").length > 0 && all(".match").every(match => /deflate/i.test(match.textContent)), "search marks wrongly");
    check(parseFloat(document.getElementById("matched").textContent) > 0, "search gives no share");
    search("(");
    check(all(".match").length === 0, "search finds what is not there");
    search("");
    check(all(".frame.native").length > 0, "there is no native frame");
    const withNatives = frame("all threads").title;
    document.getElementById("natives").click();
    check(frame("all threads").title !== withNatives, "native samples are still counted when hidden");
    check(all(".frame.native").length === 0, "native code cannot be hidden");

    check(all(".pause title").some(title => title.textContent.startsWith("Full")), "the full collection is missing");
    check(document.querySelector(".used").points.length > 3, "the heap's size is missing");
    check(all("#monitors td").some(cell => cell.textContent.includes("Recorded$Gate")), "the monitor is missing");
    check(all("#monitors th").some(cell => cell.textContent === "budget spent"), "the outcomes of spins are missing");
    document.body.dataset.verdict = "passed";
  } catch (failure) {
    document.body.dataset.verdict = failure.message;
  }
}
