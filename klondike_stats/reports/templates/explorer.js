"use strict";
// The study's figures and words are read from the page, and go back into it only as text.
const byId = (id) => document.getElementById(id);
const controls = [...document.querySelectorAll("#choices [name]")];
const app = byId("app");
const ways = [...document.querySelectorAll("tbody tr")].map((row) => {
  const [rate, upper, low, high] = row.dataset.rates.split(" ").map(Number);
  const choice = row.dataset.choice.split(" ").map(Number); // an option's index for each control
  const figure = row.querySelector(".rate").textContent;
  return { ...row.dataset, choice, figure, rate, upper, low, high };
});
let current = ways[0];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

// Browsers break a line between a sign and a dollar, which would show a loss as a gain.
const unbroken = (text) =>
  text.split(/([+−]\$[\d,.]+)/).map((part, at) => (at % 2 ? element("span", "amount", part) : part));

// Choosing

/** A choice with the values of a fragment on top. One that the study lacks becomes -1. */
function changed(choice, fragment) {
  const given = new URLSearchParams(fragment);
  return controls.map((control, at) => {
    if (!given.has(control.name)) return choice[at];
    return [...control.options].findIndex((option) => option.value === given.get(control.name));
  });
}

/** The way that changes the fewest choices, least of all those that the reader has just made. */
function nearest(wanted, justMade) {
  const cost = (at) => (justMade(controls[at]) ? 1000 : 1 + at / 1000);
  const distance = (way) => way.choice.reduce((sum, i, at) => sum + (i !== wanted[at]) * cost(at), 0);
  return ways.reduce((best, way) => (distance(way) < distance(best) ? way : best));
}

const fits = (way, choice) => way.choice.every((index, at) => index === choice[at]);

/** The ways that differ from the current one in this control at most. */
const along = (at) =>
  ways
    .filter((way) => way.choice.every((index, i) => i === at || index === current.choice[i]))
    .sort((a, b) => a.choice[at] - b.choice[at]);

function choose(from, fragment) {
  const wanted = changed(from.choice, fragment);
  const given = new URLSearchParams(fragment);
  current = nearest(wanted, (control) => given.has(control.name));
  controls.forEach((control, at) => (control.selectedIndex = current.choice[at]));
  const appsRules = app?.selectedOptions[0].dataset.choice;
  if (appsRules && !fits(current, changed(current.choice, appsRules))) app.selectedIndex = 0;
  const strangers = [...given.keys()].filter((name) => !controls.some((c) => c.name === name));
  showAnswer(fits(current, wanted) && !strangers.length);
  showChanges();
  showStanding();
}

function keepInAddress() {
  const address = new URL(location.href);
  address.hash = new URLSearchParams(controls.map((control) => [control.name, control.value]));
  history.replaceState(null, "", address);
}

// Showing

function showAnswer(asAsked) {
  const answer = byId("answer");
  answer.replaceChildren(
    ...(asAsked ? [] : [element("em", "", answer.dataset.nearest), " "]),
    element("strong", "", current.odds),
    " ",
    element("span", "", filled(answer.dataset.rate, current)),
    " ",
    element("small", "", ...unbroken(current.basis)),
  );
}

function bar(label, way, isCurrent) {
  const stretch = (name, from, to) => {
    const part = element("span", name);
    part.style.left = `${100 * from}%`;
    part.style.width = `${100 * (to - from)}%`;
    return part;
  };
  const track = element(
    "span",
    "track",
    stretch("sure", 0, way.rate),
    stretch("undecided", way.rate, way.upper),
    stretch("interval", way.low, way.high),
  );
  const figure = element("span", "figure", way.figure);
  const row = element("li", "", element("span", "", label), " ", figure, track);
  if (isCurrent) row.setAttribute("aria-current", "true");
  return row;
}

const optionOf = (way, at) => controls[at].options[way.choice[at]].text;

function showChanges() {
  const groups = controls.flatMap((control, at) => {
    const bars = along(at).map((way) => bar(optionOf(way, at), way, way === current));
    const heading = element("h3", "", control.labels[0].textContent);
    return bars.length > 1 ? [element("section", "", heading, element("ul", "", ...bars))] : [];
  });
  byId("changes").replaceChildren(...groups);
}

// The reader's record, by the tests of analysis/streaks.py and analysis/intervals.py

/** The binomial tail, summed from logarithms since its terms underflow. */
function atLeast(wins, games, rate) {
  if (wins === 0 || rate >= 1) return 1;
  if (rate <= 0) return 0;
  let sum = 0;
  for (let count = games, log = games * Math.log(rate); count >= wins; count--) {
    sum += Math.exp(log);
    log += Math.log((count / (games - count + 1)) * ((1 - rate) / rate));
  }
  return sum;
}

function standing(wins, games, way, confidence) {
  const limit = (1 - confidence) / 2;
  if (atLeast(wins, games, way.high) < limit) return "above";
  return atLeast(games - wins, games, 1 - way.low) < limit ? "below" : "level";
}

/** With Wilson's interval. */
function record(wins, games, z) {
  const rate = wins / games;
  const centre = (wins + (z * z) / 2) / (games + z * z);
  const margin = (z * Math.sqrt(wins * (1 - rate) + (z * z) / 4)) / (games + z * z);
  const [low, high] = [Math.max(0, centre - margin), Math.min(1, centre + margin)];
  const decimals = Math.max(0, -Math.floor(Math.log10((100 * margin) / 3)));
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const percent = (share) => (100 * share).toLocaleString(document.documentElement.lang, digits);
  const ends = { value: percent(rate), low: percent(low), high: percent(high) };
  return { rate, upper: rate, low, high, figure: filled(byId("ladder").dataset.interval, ends) };
}

function showStanding() {
  const [output, ladder, inputs] = [byId("standing"), byId("ladder"), [byId("wins"), byId("games")]];
  const [wins, games] = inputs.map((input) => input.valueAsNumber);
  const isWrong = wins > games || inputs.some((input) => !input.validity.valid);
  inputs.forEach((input) => input.setAttribute("aria-invalid", isWrong));
  if (isWrong || Number.isNaN(wins + games)) {
    output.textContent = output.dataset[isWrong ? "wrong" : "empty"];
    return ladder.replaceChildren();
  }
  const at = controls.findIndex((control) => control.name === "policy");
  const nameOf = (way) => (at < 0 ? ladder.dataset.player : optionOf(way, at));
  const bots = along(at);
  const standings = bots.map((way) => standing(wins, games, way, +output.dataset.confidence));
  const lines = ["above", "level", "below"].flatMap((key) => {
    const names = bots.filter((_, i) => standings[i] === key).map(nameOf);
    return names.length ? [element("span", key, `${output.dataset[key]} ${names.join("; ")}. `)] : [];
  });
  output.replaceChildren(...lines);
  const you = record(wins, games, +output.dataset.z);
  const bars = [you, ...bots]
    .sort((a, b) => a.rate - b.rate)
    .map((way) => bar(way === you ? ladder.dataset.you : nameOf(way), way, way === you));
  ladder.replaceChildren(element("ul", "", ...bars));
}

// Trying the options of one control starts each time from the same way, so it loses no other choice.
let trying = {};
byId("choices").addEventListener("change", ({ target }) => {
  const isApp = target === app;
  if (target !== trying.target || current !== trying.to) trying = { target, from: current };
  choose(trying.from, isApp ? app.selectedOptions[0].dataset.choice : [[target.name, target.value]]);
  trying.to = current;
  keepInAddress();
});
for (const id of ["wins", "games"]) byId(id).addEventListener("input", showStanding);
addEventListener("hashchange", () => choose(ways[0], location.hash.slice(1)));
choose(ways[0], location.hash.slice(1));
byId("figures").open = false;
for (const part of document.querySelectorAll(".scripted")) part.hidden = false;
