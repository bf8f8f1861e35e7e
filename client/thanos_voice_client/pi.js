// thanos-voice extension for pi: hands events to the daemon's socket.
// `thanos-voice install` writes this file and `thanos-voice uninstall` removes it.
// It never throws, prints or delays a turn, and no handler returns anything for pi to act on.

// `install` puts the sender from opencode.js here.

const SHELL_TOOLS = ["bash", "powershell"]
const GOES_ON_WITHIN_MS = 300 // If an answer makes pi go on.

function textOf({ content }) {
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n")
}

export default function (pi) {
  if (isSwitchedOff()) return
  const { post, flush } = sender("pi", { keepsAlive: false })
  let input // One that has not started a run yet. An extension may handle it, and then none does.
  let run // From a prompt until pi settles, across retries: { ending, shellCalls, isAsking }
  let settled // The run's end, held while its dialog is open: it would withdraw that request.

  // A context cannot be read once its session has been replaced, so the payload is made now.
  function send(type, fields, { sessionManager, cwd, mode }) {
    const [session, name] = [sessionManager.getSessionId(), sessionManager.getSessionName()]
    post(() => ({ type, session, name, cwd, mode, ...fields }))
  }

  function onTool({ type, toolName, toolCallId }, context) {
    if (!run) return
    if (type === "tool_execution_end") run.shellCalls.delete(toolCallId)
    else if (SHELL_TOOLS.includes(toolName)) run.shellCalls.add(toolCallId)
    send(type, { toolName, toolCallId }, context)
  }

  function endRun(context) {
    if (!settled) return
    const fields = settled
    run = settled = undefined
    send("agent_settled", fields, context)
  }

  const handlers = {
    session_start({ type, reason }, context) {
      if (reason !== "reload") send(type, { reason }, context)
    },

    input({ type, text, source }, context) {
      const fields = { text: clipped(text), source }
      if (run) send(type, fields, context)
      else input = fields
    },

    agent_start(_, context) {
      settled = undefined
      if (run) return
      run = { ending: {}, shellCalls: new Set() }
      send("input", input ?? { source: "extension" }, context)
      input = undefined
    },

    message_end({ message }) {
      if (!run || message.role !== "assistant") return
      const errorMessage = message.errorMessage?.slice(0, MAX_VALUE)
      run.ending = { text: clipped(textOf(message)), stopReason: message.stopReason, errorMessage }
    },

    tool_execution_start: onTool,
    tool_execution_end: onTool,

    // Between runs, a dialog is one that the user has opened.
    ui_prompt_start({ type, kind, title }, context) {
      if (!run) return
      run.isAsking = kind !== "custom" // That may be a game, played until the work is done.
      send(type, { kind, title, isAboutShell: run.shellCalls.size > 0 }, context)
    },

    ui_prompt_end({ type }, context) {
      if (!run) return
      run.isAsking = false
      send(type, {}, context)
      const end = harmless(() => run?.isAsking || endRun(context))
      if (settled) setTimeout(end, GOES_ON_WITHIN_MS).unref()
    },

    agent_settled({ aborted }, context) {
      if (!run) return
      settled = { ...run.ending, aborted }
      if (!run.isAsking || aborted) endRun(context)
    },

    session_compact: ({ type }, context) => send(type, {}, context),

    // pi waits for this, and then exits with no regard for what is unsent.
    async session_shutdown({ type, reason }, context) {
      endRun(context)
      if (reason !== "reload") send(type, { reason }, context)
      if (reason === "quit") await flush()
    },
  }
  for (const [name, handler] of Object.entries(handlers)) pi.on(name, harmless(handler))
}
