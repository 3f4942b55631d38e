import start from "./warpmark.js";
start().catch((cause) => (document.body.textContent = `warpmark could not start: ${cause}`));
