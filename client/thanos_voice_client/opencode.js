// thanos-voice plugin for OpenCode: hands events to the daemon's socket.
// `thanos-voice install` writes this file and `thanos-voice uninstall` removes it.
// It never throws, prints or delays a turn. Both versions' events are sent under version 1's names.
import { execFile } from "node:child_process"

// The sender begins. The extension for pi has this part too.
import { readFileSync, statSync } from "node:fs"
import { createConnection } from "node:net"
import { homedir } from "node:os"

const WRITE_MS = 60_000
const REPLY_MS = 250
const DISPOSE_MS = 1000
const MAX_QUEUED = 256
const MAX_TEXT = 200_000
const MAX_VALUE = 1024
const FORWARDED = `TMUX TMUX_PANE THANOS_VOICE_MUTE CC_TTS_LANGUAGE CC_TTS_PROVIDERS
  CC_TTS_CACHE_ENABLED CC_ELEVENLABS_VOICE_ID CC_ELEVENLABS_MODEL_ID CC_SILENT_ANNOUNCEMENTS
  CC_OPENROUTER_MODEL CC_OPENROUTER_CONTEXTUAL_STOP CC_OPENROUTER_CONTEXTUAL_PRETOOLUSE
  TERM_PROGRAM ITERM_SESSION_ID __CFBundleIdentifier WEZTERM_PANE WEZTERM_UNIX_SOCKET
  KITTY_WINDOW_ID KITTY_LISTEN_ON ZELLIJ_SESSION_NAME ZELLIJ_PANE_ID WINDOWID DISPLAY XAUTHORITY
  `.match(/\S+/g)

function sized(marker, data) {
  const length = Buffer.alloc(4)
  length.writeUInt32BE(data.length)
  return Buffer.concat([Buffer.from(marker), length, data])
}

// This process's id and start, as a MessagePack array. Without /proc, the start is 0.
function ownProcess() {
  const pair = Buffer.from([0x92, 0xce, 0, 0, 0, 0, 0xcf, 0, 0, 0, 0, 0, 0, 0, 0])
  pair.writeUInt32BE(process.pid, 2)
  try {
    const fields = readFileSync("/proc/self/stat", "latin1").split(") ").pop().split(" ")
    pair.writeBigUInt64BE(BigInt(fields[19]), 7)
  } catch {}
  return pair
}

const OWN_PROCESS = ownProcess()

// The MessagePack array ["event", host, {name: value}, payload, remote, ancestors], sized.
function frame(host, payload, remote) {
  const text = (value) => sized([0xdb], Buffer.from(value))
  const bytes = (value) => sized([0xc6], Buffer.from(value))
  const names = FORWARDED.filter((name) => process.env[name] !== undefined)
  const body = [
    Buffer.from([0x96]),
    text("event"),
    text(host),
    Buffer.from([0xde, 0, names.length]),
    ...names.flatMap((name) => [text(name), bytes(process.env[name].slice(0, MAX_VALUE))]),
    bytes(JSON.stringify(payload)),
    Buffer.from(remote ? [0xc3, 0x90] : [0xc2, 0x91, ...OWN_PROCESS]),
  ]
  return sized([], Buffer.concat(body))
}

// What exceeds the socket's buffer stays here until a busy daemon reads on, or `disposed` aborts.
function deliver(host, payload, disposed, keepsAlive) {
  const held = (handle) => (keepsAlive ? handle : handle.unref())
  return new Promise((resolve) => {
    const path = process.env.THANOS_VOICE_SOCKET || `${homedir()}/.thanos-voice/daemon.sock`
    const remote = process.env.THANOS_VOICE_REMOTE === "1"
    const found = statSync(path, { throwIfNoEntry: false })
    // Prompts must not go to a socket that another user planted. A mounted one is the host's.
    if (!found || (!remote && found.uid !== process.getuid())) return resolve()
    const data = frame(host, payload, remote)
    const connection = held(createConnection(path))
    const finish = () => {
      clearTimeout(timer)
      disposed.removeEventListener("abort", finish)
      connection.destroy()
      resolve()
    }
    let timer = held(setTimeout(finish, disposed.aborted ? REPLY_MS : WRITE_MS))
    disposed.addEventListener("abort", finish)
    for (const ending of ["data", "error", "close"]) connection.on(ending, finish)
    connection.write(data, () => {
      clearTimeout(timer)
      if (!connection.destroyed) timer = held(setTimeout(finish, REPLY_MS))
    })
  })
}

function clipped(text) {
  if (text.length <= MAX_TEXT) return text
  return `${text.slice(0, MAX_TEXT / 2)}\n\n${text.slice(-MAX_TEXT / 2)}`
}

const isSwitchedOff = () => process.env.TOOLKIT_HOOK_PROFILE === "minimal"

const harmless =
  (action) =>
  async (...args) => {
    try {
      return await action(...args)
    } catch {}
  }

async function within(ms, promise) {
  let timer
  const result = await Promise.race([promise, new Promise((end) => (timer = setTimeout(end, ms)))])
  clearTimeout(timer)
  return result
}

// Sends one event at a time, so that the daemon sees them in their order. Without `keepsAlive`, the
// host may exit at any time but during `flush`.
function sender(host, { keepsAlive }) {
  let queue = Promise.resolve()
  let queued = 0
  const disposal = new AbortController()
  return {
    // `compose` gives the payload once it is this event's turn.
    post(compose) {
      if (queued >= MAX_QUEUED) return
      const send = harmless(async () => deliver(host, await compose(), disposal.signal, keepsAlive))
      queued++
      queue = queue.then(send).then(() => queued--)
    },

    async flush() {
      const isEmpty = queue.then(() => true)
      if (!(await within(DISPOSE_MS, isEmpty))) disposal.abort()
    },
  }
}
// The sender ends.

const LOOKUP_MS = 500
const PROCESS_LIST_MS = 2000
const ABORT_MS = 300 // How long after a session goes idle its abort may still be reported.
const MAX_SESSIONS = 1000
const MAX_DEPTH = 16
const MAX_COMMANDS = 32
const MAX_PROCESS_LIST = 16_000_000
// OpenCode's note for a `!` command, which makes a session busy and idle like a turn.
const OWN_COMMAND = "The following tool was executed by the user"
const ABORTED = "MessageAbortedError"
const CUT_OFF = ["length", "content-filter"]
const OPTION = / -\S+(?: [^-\s]\S*)?/g
const RUN = new RegExp(`(?:^|/)opencode2?(?:\\.exe)?(?:${OPTION.source})* run( .*|$)`)

// OpenCode 2's shared server has the variables of whichever terminal started it.
if (process.argv.includes("--service")) FORWARDED.length = 0

// The sessions of one folder, and the queue of their events. `lookUp` asks OpenCode for a session.
function reporter(directory, lookUp) {
  const sessions = new Map()
  const { post, flush } = sender("opencode", { keepsAlive: true })

  function session(id) {
    const known = sessions.get(id) ?? {}
    sessions.delete(id)
    sessions.set(id, known)
    if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value)
    return known
  }

  function place(id, info) {
    const known = session(id)
    known.placed = true
    known.parent ??= info.parentID
  }

  function rootOf(id) {
    let root
    for (let depth = 0; depth < MAX_DEPTH && (id = sessions.get(id)?.parent); depth++) root = id
    return root
  }

  // A session that is older than this plugin may be a child, and so may its parent.
  async function findParents(id) {
    for (let depth = 0; id && depth < MAX_DEPTH; depth++, id = session(id).parent) {
      if (session(id).placed || session(id).lookedUp) continue
      session(id).lookedUp = true
      const info = await lookUp(id)
      if (info && typeof info === "object") place(id, info)
    }
  }

  // `event` may be a promise.
  function enqueue(sessionID, event) {
    if (!sessionID) return
    const known = Object.assign(session(sessionID), { reported: true })
    post(async () => {
      const { type, properties, busy, ...facts } = await event
      if (type !== "dispose") await within(LOOKUP_MS, harmless(findParents)(sessionID))
      const root = rootOf(sessionID)
      return {
        type,
        properties: { ...properties, sessionID },
        root,
        mayBeChild: !known.placed && !known.prompted,
        directory,
        headless: await (sessions.get(root) ?? known).headless,
        busyChildren: busy?.filter((child) => rootOf(child) === sessionID),
        ...facts,
      }
    })
  }

  const send = (type, id, properties) => enqueue(id, { type, properties })

  return {
    sessions,
    session,
    place,
    enqueue,
    send,
    flush,

    prompt(id, text, synthetic) {
      session(id).prompted = true
      send("chat.message", id, { text: clipped(text), synthetic })
    },

    reply: (id, text) => send("experimental.text.complete", id, { text: clipped(text) }),

    tool(type, id, callID, tool, input) {
      const isDescribed = input?.command || input?.subagent_type || input?.agent
      const description = isDescribed ? input.description : undefined
      session(id).call = { id: callID, description }
      send(type, id, { tool, callID, description })
    },

    // A permission request does not say what its call is for.
    permission(id, requestID, permission, callID) {
      const { call } = session(id)
      const description = call?.id === callID ? call?.description : undefined
      send("permission.asked", id, { id: requestID, permission, description })
    },

    // The event for a turn's end, with the work that is left at this moment.
    idle: (left) => ({
      type: "session.idle",
      busy: [...sessions].filter(([, { busy }]) => busy).map(([id]) => id),
      ...left,
    }),

    endSessions() {
      for (const [id, { parent, reported }] of [...sessions])
        if (reported && !parent) send("dispose", id)
    },
  }
}

const failure = (name, statusCode) => ({
  type: "session.error",
  properties: { error: { name, data: { statusCode } } },
})

// OpenCode 1 calls this, and then the hooks that it returns.
export const ThanosVoice = async (context) => {
  if (isSwitchedOff()) return {}
  const headless = process.argv.slice(1).includes("run")
  const lookUp = async (id) => (await context.client.session.get({ path: { id } })).data
  const report = reporter(context?.directory, lookUp)
  const { send } = report

  const session = (id) => Object.assign(report.session(id), { headless })
  // `step` is what the newest message shows. A turn is `explained` if the daemon knows of an error,
  // a refusal or a compaction that would end it.
  const turn = (id) => (session(id).turn ??= {})

  // Esc makes a session idle too. The abort can be reported afterwards, or not at all.
  async function ending(turn, idle) {
    if (turn.explained || turn.step === "last") return idle
    if (turn.step === "aborted" || (turn.step === "midway" && !turn.replied))
      return failure(ABORTED)
    turn.abort ??= within(ABORT_MS, new Promise((resolve) => (turn.settle = resolve)))
    const aborted = await turn.abort
    turn.abort = undefined
    return aborted ? failure(ABORTED) : idle
  }

  function onMessage(turn, { role, finish, error }) {
    if (error?.name === ABORTED) {
      turn.step = "aborted"
      turn.settle?.(true)
    } else if (role === "assistant") {
      turn.step = finish && finish !== "tool-calls" ? "last" : "midway"
      turn.isCutOff = CUT_OFF.includes(finish)
    } else turn.step ??= "midway"
  }

  const onIdle = (id, openTodos, turn) =>
    report.enqueue(id, ending(turn, report.idle({ openTodos, isCutOff: turn.isCutOff })))

  // The user's own command makes a session busy once, before we learn whose it is. A turn does
  // so at each step.
  function onStatus(id, status) {
    const known = session(id)
    const mayBeOwnCommand = status.type === "busy" && !known.busy
    known.busy = status.type !== "idle"
    if (mayBeOwnCommand) known.ownCommand = false
    // Even with no status, sending it finds the session's parent.
    const properties = mayBeOwnCommand ? {} : { status, waitMs: status.next - Date.now() }
    send("session.status", id, properties)
  }

  function onReplied(type, id, { requestID, reply }) {
    if (reply === "reject" || type === "question.rejected") turn(id).explained = true
    send(type, id, { requestID, reply })
  }

  function onEvent({ event: { type, properties } }) {
    const { info, part, status, error } = properties
    const isAboutSession = type.startsWith("session.")
    const id = properties.sessionID ?? (isAboutSession ? info?.id : (info ?? part)?.sessionID)
    if (!id) return
    const known = session(id)
    if (isAboutSession && info) report.place(id, info)
    switch (type) {
      case "session.created":
        return send(type, id, { info: { parentID: info?.parentID } })
      case "session.status":
        return onStatus(id, status)
      case "message.updated":
        return onMessage(turn(id), info)
      case "message.part.updated":
        if (part.synthetic && part.text === OWN_COMMAND) known.ownCommand = true
        return
      case "todo.updated":
        known.openTodos = properties.todos.filter((todo) =>
          ["pending", "in_progress"].includes(todo.status),
        ).length
        return
      case "permission.asked":
        return report.permission(id, properties.id, properties.permission, properties.tool?.callID)
      case "question.asked":
        return send(type, id, { id: properties.id, questions: properties.questions })
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        return onReplied(type, id, properties)
      case "session.error":
        turn(id).explained = true
        if (error?.name === ABORTED) turn(id).settle?.(true)
        return report.enqueue(id, failure(error?.name, error?.data?.statusCode))
      case "session.idle":
        known.busy = false
        if (known.ownCommand) return
        return onIdle(id, known.openTodos, turn(id))
      case "session.deleted":
        known.busy = false
        return send(type, id)
      case "session.compacted":
        turn(id).explained = true
        return send(type, id)
    }
  }

  function onPrompt({ sessionID }, { parts }) {
    const typed = parts.filter((part) => !part.synthetic)
    const text = typed.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
    Object.assign(session(sessionID), { ownCommand: false, turn: {} })
    // A list that the agent left behind says nothing about the next thing that it is asked.
    if (typed.length) session(sessionID).openTodos = 0
    report.prompt(sessionID, text, typed.length === 0)
  }

  function onReply({ sessionID }, { text }) {
    Object.assign(turn(sessionID), { replied: true, explained: false })
    report.reply(sessionID, text)
  }

  function onToolStart({ sessionID, callID, tool }, output) {
    Object.assign(turn(sessionID), { replied: false, explained: false })
    report.tool("tool.execute.before", sessionID, callID, tool, output?.args)
  }

  // `opencode run` exits without waiting for event handlers, but it does wait for this.
  function dispose() {
    for (const { turn } of report.sessions.values()) turn?.settle?.(false)
    report.endSessions()
    return report.flush()
  }

  const hooks = {
    event: onEvent,
    "chat.message": onPrompt,
    "tool.execute.before": onToolStart,
    "tool.execute.after": ({ sessionID, callID, tool, args }) =>
      report.tool("tool.execute.after", sessionID, callID, tool, args),
    "experimental.text.complete": onReply,
    dispose,
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, harmless(hook)]))
}

// OpenCode 2 does not tell who sent a prompt. One from `opencode run` has no list of agents, unlike
// a typed one, and that command is running, with the prompt in its arguments or with only options.
function isFromRun({ text, files, agents }) {
  if (!files || agents) return false
  const firstWord = text.match(/\w+/)?.[0] ?? ""
  const isSender = (command) => {
    const rest = command.match(RUN)?.[1]
    if (rest === undefined) return false
    return rest.includes(firstWord) || !rest.replace(OPTION, "").trim()
  }
  const options = ["-ww", "-U", `${process.getuid()}`, "-o", "args="]
  const limits = { timeout: PROCESS_LIST_MS, maxBuffer: MAX_PROCESS_LIST }
  return new Promise((resolve) =>
    execFile("ps", options, limits, (_, list) => resolve(`${list}`.split("\n").some(isSender))),
  )
}

// OpenCode 2 calls this in its server, once for each folder, and at the end what it returns.
function setup(context) {
  if (isSwitchedOff() || !context.event) return // OpenCode 1 calls it too, with no events.
  const { directory } = context.location
  const report = reporter(directory, (sessionID) => context.session.get({ sessionID }))
  const { sessions, session, send } = report
  const commands = new Map() // Those that are running: shell id → { owner, id, command }

  function onPrompt(id, prompt) {
    Object.assign(session(id), { busy: true, headless: harmless(isFromRun)(prompt) })
    report.prompt(id, prompt.text, false)
  }

  // A compaction is an execution too, so only a prompt or the model's work begins a turn.
  function onWork(id) {
    if (!session(id).busy) report.prompt(id, "", true)
    session(id).busy = true
  }

  function onEnd(id, event) {
    Object.assign(session(id), { busy: false, tools: undefined })
    if (event) report.enqueue(id, event)
  }

  function onShell({ id, command, metadata }) {
    // The user's own `!` command is the one that starts in the background.
    if (metadata?.background || commands.size >= MAX_COMMANDS) return
    commands.set(id, { owner: metadata?.sessionID, id, command: command.slice(0, MAX_VALUE) })
  }

  function onEvent({ type, location, data }) {
    const id = data.sessionID ?? data.form?.sessionID
    // An event that names no folder reaches every folder's copy of the plugin.
    if (location ? location.directory !== directory : !sessions.has(id)) return
    switch (type) {
      case "session.created":
        report.place(id, data)
        return send(type, id, { info: { parentID: data.parentID } })
      case "session.inbox.enqueued":
        return data.item.type === "user" && onPrompt(id, data.item.payload)
      case "session.step.started":
        return onWork(id)
      case "session.text.ended":
        onWork(id)
        return report.reply(id, data.text)
      case "session.tool.input.started": // The only event with the tool's name.
        return (session(id).tools ??= new Map()).set(data.id, data.name)
      case "session.tool.called": {
        const tool = session(id).tools?.get(data.id)
        return report.tool("tool.execute.before", id, data.id, tool, data.input)
      }
      case "session.tool.success":
      case "session.tool.failed":
        session(id).tools?.delete(data.id)
        return data.error?.type !== "aborted" && send("tool.execute.after", id, { callID: data.id })
      case "permission.asked":
        return report.permission(id, data.id, data.action, data.source?.id)
      case "permission.replied":
        return send(type, id, { requestID: data.requestID, reply: data.reply })
      case "form.created": {
        const { title, fields, metadata } = data.form
        const asked = metadata?.kind === "question" ? fields[0] : { description: title }
        const first = { question: asked.description, header: asked.title, options: asked.options }
        return send("question.asked", id, { id: data.form.id, questions: [first] })
      }
      case "form.replied":
        return send("question.replied", id, { requestID: data.id })
      case "form.cancelled":
        return send("question.rejected", id, { requestID: data.id })
      case "session.retry.scheduled": {
        onWork(id)
        const status = { type: "retry", attempt: data.attempt - 1 } // It counts the first try too.
        return send("session.status", id, { status, waitMs: data.at - Date.now() })
      }
      case "session.compaction.ended":
        return send("session.compacted", id)
      case "session.execution.succeeded": {
        const running = [...commands.values()].filter(({ owner }) => owner === id)
        return onEnd(id, session(id).busy && report.idle({ commands: running }))
      }
      case "session.execution.failed":
        return onEnd(id, failure("APIError", data.error.status))
      case "session.execution.interrupted":
        return onEnd(id, session(id).busy && failure(ABORTED))
      case "session.moved":
        return data.location.directory !== directory && sessions.delete(id)
      case "session.deleted":
        return onEnd(id, { type })
      case "shell.created":
        return onShell(data.info)
      case "shell.exited":
      case "shell.deleted":
        return commands.delete(data.id)
      case "location.shutdown": // Sessions outlive a plugin that is only loaded again.
        return report.endSessions()
    }
  }

  const unloading = new AbortController()
  harmless(async () => {
    const events = context.event.subscribe({ signal: unloading.signal })
    for await (const event of events) harmless(onEvent)(event)
  })()
  return () => {
    unloading.abort()
    return report.flush()
  }
}

export default { id: "thanos-voice", server: ThanosVoice, setup: harmless(setup) }
