"""An editor, as the Agent Client Protocol has one: editor.py PROMPT PROGRAM [ARGUMENT...]

It sends the prompt, and refuses the agent's request once a line is typed. Then it stays open.
"""

import json
import os
import subprocess
import sys


def main(prompt, *argv):
    agent = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=agent.stdin, flush=True)

    def call(method, **params):
        send(id=method, method=method, params=params)
        for message in map(json.loads, agent.stdout):
            if message.get("method") == "session/request_permission":
                input("Refuse? ")
                options = {one["kind"]: one["optionId"] for one in message["params"]["options"]}
                outcome = {"outcome": "selected", "optionId": options["reject_once"]}
                send(id=message["id"], result={"outcome": outcome})
            elif message.get("id") == method:
                return message["result"]
        raise EOFError(method)

    call("initialize", protocolVersion=1, clientCapabilities={})
    session = call("session/new", cwd=os.getcwd(), mcpServers=[])["sessionId"]
    call("session/prompt", sessionId=session, prompt=[{"type": "text", "text": prompt}])
    agent.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
