// "Can I trust it?": what became of the input, and the settings.

const CAUSES = 30;
const MAIN_SETTINGS = /^(sources|window|preset|tagger|input\.group_by|alerts\.(types|min_.*|watch|mute))$/;

function drawTrust() {
  const { counts, reasons, settings, version, finished } = data.run;
  fill(byId("colophon"), `Made by topictrace ${version}`);
  const all = flattened(settings);
  const main = all.filter(([name, value]) => MAIN_SETTINGS.test(name) && value !== "none");
  fill(byId("settings"), table([], main));
  fill(byId("all-settings"), table([], all));

  const causes = Object.entries(reasons).sort(([, a], [, b]) => b - a);
  fill(byId("outcomes"),
    el("h4", {}, `${counted(counts.read, "record")} read${finished ? "" : " so far"}`),
    shares([
      ["Accepted as posts", counts.accepted, "good"],
      ["Skipped: notices, likes", counts.skipped, "neutral"],
      ["Rejected: could not be used", counts.rejected, "bad"],
      ["Late: too far behind the stream", counts.late, "warn"],
    ], counts.read),
    causes.length > 0 && table(["Reason", "Records", "First at"], causes.slice(0, CAUSES).map(([cause, count]) =>
      [isolated(cause), count, isolated(origin(data.rejected[cause]?.origin ?? {}))])),
    causes.length > CAUSES && el("p.quiet", {}, `These are the ${CAUSES} commonest of ${number(causes.length)} reasons.`),
    counts.rejected + counts.late > 0 && el("p.quiet", {}, "The rejected output has each rejected and late record."),
    counts.failed_summaries > 0
      && el("p", {}, `${counted(counts.failed_summaries, "summary", "summaries")} failed: see the run's log.`));
}

function origin({ file, line, topic, partition, offset }) {
  if (topic) return `${topic}, partition ${partition}, offset ${offset}`;
  return present([file?.split(/[\\/]/).pop(), line && `line ${line}`]).join(", ");
}

/** Nested settings as rows of a dotted name and its value in words. */
function flattened(settings, prefix = "") {
  return Object.entries(settings).flatMap(([key, value]) => {
    const name = prefix + key;
    if (value && typeof value === "object" && !Array.isArray(value)) return flattened(value, `${name}.`);
    if (name === "window" && typeof value === "number") return [[name, exactDuration(value)]];
    const items = [value ?? []].flat().map((item) => (typeof item === "object" ? JSON.stringify(item) : item));
    return [[name, items.join(", ") || "none"]];
  });
}
