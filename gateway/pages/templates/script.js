// Everything works without this script.

// After Back, a form shows what its results obey, and not what was typed last.
addEventListener("pageshow", event => {
  if (event.persisted) for (const form of document.forms) form.reset();
});

// The status is renewed in place, so that a restart of the gateway leaves the page standing.
async function renew(shown) {
  try {
    const reply = await fetch(shown.dataset.renew, { signal: AbortSignal.timeout(10000) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.status === 401) shown.textContent = "You are signed out. Reload to sign in.";
    else shown.replaceChildren(...page.getElementById(shown.id).childNodes);
    shown.classList.remove("stale");
  } catch {
    shown.classList.add("stale");
  }
}

for (const shown of document.querySelectorAll("[data-renew]")) {
  setInterval(() => {
    if (!document.hidden && !shown.contains(document.activeElement)) renew(shown);
  }, 15000);
}
