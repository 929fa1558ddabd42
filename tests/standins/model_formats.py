"""Scripted servers for the Responses, Anthropic and Gemini formats.

Each checks what is peculiar to its format, and translates the request to Chat Completions. So the rules on
pairing, empty messages and schemas, the scripting and the properties of `Request` are those of `Model`.
"""

import functools
import json
import re
from typing import ClassVar

from .model import Model, Request
from .model_replies import Error, new_id
from .model_rules import Rejected, require


def sse(event, named=True, end="\n"):
    name = f"event: {event['type']}{end}" if named else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}{end}{end}".encode()


def only(thing, keys):
    extra = thing.keys() - keys.split()
    require(not extra, f"Extra inputs are not permitted: {sorted(extra)}.")


def text_part(text):
    return {"type": "text", "text": text}


def image_part(kind, data):
    require(kind in ("image/png", "image/jpeg"), f"Unsupported media type {kind}.")
    return {"type": "image_url", "image_url": {"url": f"data:{kind};base64,{data}"}}


def tool_call(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def result(call_id, text):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def turn(role, parts, calls=()):
    return {"role": role, "content": parts or None} | ({"tool_calls": calls} if calls else {})


def tool(entry, schema):
    return {"type": "function", "function": {"name": entry["name"], "parameters": entry[schema]}}


class Translating(Model):
    api = route = listing_route = ""

    def __init__(self, **options):
        self.signed = {}  # what each signature that was given out vouches for
        self.expired = set()  # signatures that are now refused, through no fault of the client's
        self.replayed = []  # for each request, the signatures that came back
        super().__init__(**options)

    def sign(self, *facts):
        self.signed[signature := new_id("sig")] = facts
        return signature

    def verify(self, signature, *facts):
        self.replayed[-1].append(signature)
        require(self.signed.get(signature) == facts, "Invalid `signature`: reasoning cannot be modified.")

    def handle(self, connection, http):
        route, wanted = f"{http.method} {http.target}", self.key
        refusal = None if wanted is None or self.key_in(http.headers) == wanted else self.bad_key
        if route == self.listing_route:
            return refusal.play(connection) if refusal else connection.send_json(200, self.listing)
        if not (found := re.fullmatch(self.route, route)):
            self.violations.append(f"unknown route {route}")
            return Error(404, f"Invalid URL ({route})").play(connection)
        request = Request(http)
        model = found.groupdict().get("model") or request.sent["model"]
        self.replayed.append([])
        try:
            messages, tools = self.translate(request.sent, model, http.headers)
            request.body = {"model": model, "stream": True, "messages": messages}
            request.body |= {} if tools is None else {"tools": tools}
        except Rejected as problem:
            self.violations.append(str(problem))
            refusal = Error(400, str(problem))
        if self.expired.intersection(self.replayed[-1]):
            refusal = Error(400, self.stale)
        request.events = functools.partial(self.events, request)
        return self._play(connection, request, refusal)


class Responses(Translating):
    api, route, listing_route = "openai-responses", "POST /v1/responses", "GET /v1/models"
    bad_key = Error(401, "Incorrect API key provided.", "invalid_api_key")
    stale = "The encrypted content for item rs_1 could not be verified."
    listing: ClassVar = {"data": [{"id": "standin", "object": "model"}]}
    plan = False  # behave as for a ChatGPT sign-in

    def key_in(self, headers):
        return headers.get("Authorization", "").removeprefix("Bearer ")

    def translate(self, body, model, headers):
        only(body, "model stream store include reasoning prompt_cache_key tools instructions input")
        require(body["stream"] is True and body.get("store") is False, "It must stream, and store nothing.")
        messages, items = [{"role": "system", "content": body["instructions"]}], body["input"]
        for item, following in zip(items, [*items[1:], {}], strict=True):
            if item.get("role") == "user":
                messages.append(turn("user", [self._part(part) for part in item["content"]]))
            elif item["type"] == "function_call_output":
                messages.append(result(item["call_id"], item["output"]))
            else:
                if messages[-1]["role"] != "assistant":
                    messages.append(turn("assistant", None))
                self._add_output(item, following, model, messages[-1])
        tools = body.get("tools")
        if tools and self.plan:
            require([each["type"] for each in tools] == ["namespace"], "Tools must be in a namespace.")
            tools = tools[0]["tools"]
        require(all(each.get("strict") is False for each in tools or []), "A strict schema is not valid.")
        return messages, tools and [tool(each, "parameters") for each in tools]

    def _part(self, part):
        if part["type"] == "input_text":
            return text_part(part["text"])
        require(part["type"] == "input_image" and part["detail"], "Invalid content part.")
        return image_part(*part["image_url"].removeprefix("data:").split(";base64,"))

    def _add_output(self, item, following, model, message):
        if item["type"] == "reasoning":
            self.verify(item.get("encrypted_content"), model, item["id"])
            follows = following.get("id", "").endswith(item["id"][3:])
            require(follows, "An item was provided without its required following item.")
            return
        if "id" in item:
            present = {self.signed[each][1][3:] for each in self.replayed[-1]}
            require(
                item["id"][-24:] in present, "An item was provided without its required 'reasoning' item."
            )
        if item["type"] == "function_call":
            require(("namespace" in item) == self.plan, "A call's namespace must be its tool's.")
            message.setdefault("tool_calls", []).append(
                tool_call(item["call_id"], item["name"], item["arguments"])
            )
        else:
            require({part["type"] for part in item["content"]} == {"output_text"}, "Invalid content part.")
            message["content"] = [text_part(part["text"]) for part in item["content"]]

    def events(self, request, reply):
        def event(kind, **fields):
            return sse({"type": f"response.{kind}", **fields})

        thought = new_id("rs")
        yield event("created", response={"error": None})
        if reply.thought:
            item = {"type": "reasoning", "id": thought, "summary": []}
            yield event("output_item.added", item=item | {"encrypted_content": "partial"})
            if "reasoning.encrypted_content" in request.sent.get("include", []):
                item["encrypted_content"] = self.sign(request.body["model"], thought)
            if request.sent.get("reasoning", {}).get("summary"):
                item["summary"] = [{"type": "summary_text", "text": reply.thought}]
            yield event("output_item.done", item=item)
        if reply.pieces:
            item = {
                "type": "message",
                "id": f"msg{thought[2:]}",
                "role": "assistant",
                "phase": "final_answer",
            }
            yield event("output_item.added", item=item)
            yield from reply.paced(lambda piece: event("output_text.delta", delta=piece))
            content = [{"type": "output_text", "text": "".join(reply.pieces)}]
            yield event("output_item.done", item=item | {"content": content})
        for number, entry in enumerate(reply.calls):
            item = {"type": "function_call", "id": f"fc{number}{thought[2:]}", "call_id": new_id("call")}
            yield event("function_call_arguments.delta", delta=entry.arguments)
            yield event("output_item.done", item=item | vars(entry))
        usage = {"input_tokens": request.size // 4, "output_tokens": reply.tokens}
        yield event("incomplete" if reply.finish == "length" else "completed", response={"usage": usage})


class Anthropic(Translating):
    api, route, listing_route = "anthropic", "POST /v1/messages", "GET /v1/models?limit=1000"
    bad_key = Error(401, "invalid x-api-key")
    stale = "messages.1.content.0: Invalid `signature` in `thinking` block"
    listing: ClassVar = {"data": [{"id": "standin", "max_input_tokens": 200_000}]}

    def key_in(self, headers):
        return headers.get("x-api-key")

    def _prefix(self, body, count):
        """A thinking block is bound to all of this."""
        return json.dumps([body["model"], body.get("system"), body.get("tools"), body["messages"][:count]])

    def translate(self, body, model, headers):
        only(body, "model stream max_tokens cache_control thinking output_config tools system messages")
        require(headers.get("anthropic-version") and body["max_tokens"], "A required field is missing.")
        require(json.dumps(body).count('"cache_control"') <= 4, "At most 4 cache markers.")
        messages = [{"role": "system", "content": body["system"][0]["text"]}]
        for at, message in enumerate(body["messages"]):
            parts, calls, answered = [], [], len(messages)
            require(message["content"], "All messages must have non-empty content.")
            require("thinking" not in message["content"][-1], "The final block cannot be `thinking`.")
            for block in message["content"]:
                match block["type"], message["role"]:
                    case "text", _:
                        parts.append(text_part(block["text"]))
                    case "image", "user":
                        parts.append(image_part(block["source"]["media_type"], block["source"]["data"]))
                    case "thinking", "assistant":
                        self.verify(block["signature"], block["thinking"], self._prefix(body, at))
                    case "tool_use", "assistant":
                        only(block, "type id name input")
                        calls.append(tool_call(block["id"], block["name"], json.dumps(block["input"])))
                    case "tool_result", "user" if not parts and messages[answered - 1]["role"] == "assistant":
                        messages.append(result(block["tool_use_id"], block["content"]))
                    case _:
                        raise Rejected(f"Unexpected block: {block!r:.80}")
            if parts or calls:
                messages.append(turn(message["role"], parts, calls))
        return messages, body.get("tools") and [tool(each, "input_schema") for each in body["tools"]]

    def events(self, request, reply):
        def start(index, **block):
            return sse({"type": "content_block_start", "index": index, "content_block": block})

        def delta(index, kind, **fields):
            return sse(
                {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", **fields}}
            )

        yield sse({"type": "message_start", "message": {"usage": {"input_tokens": request.size // 4}}})
        if reply.thought:
            yield start(0, type="thinking", thinking="", signature="")
            yield delta(0, "thinking", thinking=reply.thought)
            yield delta(0, "signature", signature=self.sign(reply.thought, self._prefix(request.sent, None)))
        yield start(1, type="text", text="")
        yield from reply.paced(lambda piece: delta(1, "text", text=piece))
        for index, entry in enumerate(reply.calls, 2):
            yield start(index, type="tool_use", id=new_id("toolu"), name=entry.name, input={})
            for half in entry.arguments[:5], entry.arguments[5:]:
                yield delta(index, "input_json", partial_json=half)
        reason = "max_tokens" if reply.finish == "length" else "tool_use" if reply.calls else "end_turn"
        usage = {"output_tokens": reply.tokens}
        yield sse({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage})
        yield sse({"type": "message_stop"})


class Gemini(Translating):
    api, listing_route = "gemini", "GET /v1/models?pageSize=1000"
    route = r"POST /v1/models/(?P<model>[^/:]+):streamGenerateContent\?alt=sse"
    bad_key = Error(400, "API key not valid. Please pass a valid API key.", "API_KEY_INVALID")
    stale = "Corrupted thought signature."
    listing: ClassVar = {
        "models": [{"name": "models/standin", "supportedGenerationMethods": ["generateContent"]}]
    }

    def key_in(self, headers):
        return headers.get("x-goog-api-key")

    def translate(self, body, model, headers):
        only(body, "generationConfig tools systemInstruction contents")
        messages = [{"role": "system", "content": body["systemInstruction"]["parts"][0]["text"]}]
        for content in body["contents"]:
            require(content["role"] in ("user", "model") and content["parts"], "Invalid content.")
            parts, calls = [], []
            asked = {each["id"]: each["function"]["name"] for each in messages[-1].get("tool_calls", [])}
            for part in content["parts"]:
                signature = part.get("thoughtSignature")
                if signature and signature != "skip_thought_signature_validator":
                    self.verify(signature, model, part.get("text", part.get("functionCall", {}).get("name")))
                match part:
                    case {"text": text}:
                        parts += [text_part(text)] if text or not signature else []
                    case {"inlineData": picture}:
                        parts.append(image_part(picture["mimeType"], picture["data"]))
                    case {"functionCall": call}:
                        require(signature or calls, "Function call is missing a thought_signature.")
                        calls.append(tool_call(call["id"], call["name"], json.dumps(call["args"])))
                    case {"functionResponse": {"id": call_id, "name": name, "response": dict(response)}}:
                        require(asked.get(call_id) == name, "A function response must follow its call.")
                        messages.append(result(call_id, response["output"]))
                    case _:
                        raise Rejected(f"Unexpected part: {part!r:.80}")
            if parts or calls:
                messages.append(turn({"model": "assistant"}.get(content["role"], "user"), parts, calls))
        tools = body.get("tools") and body["tools"][0]["functionDeclarations"]
        return messages, tools and [tool(each, "parametersJsonSchema") for each in tools]

    def events(self, request, reply):
        def event(part, **fields):
            usage = {"promptTokenCount": request.size // 4, "candidatesTokenCount": reply.tokens}
            candidate = {"content": {"role": "model", "parts": [part]}, **fields}
            return sse({"candidates": [candidate], "usageMetadata": usage}, named=False, end="\r\n")

        def signed(on):
            return {"thoughtSignature": self.sign(request.body["model"], on)} if reply.thought else {}

        if request.sent.get("generationConfig", {}).get("thinkingConfig", {}).get("includeThoughts"):
            yield event({"text": reply.thought, "thought": True})
        yield from reply.paced(lambda piece: event({"text": piece}))
        for number, entry in enumerate(reply.calls):
            call = {"name": entry.name, "args": json.loads(entry.arguments)}
            yield event({"functionCall": call} | ({} if number else signed(entry.name)))
        reason = "MAX_TOKENS" if reply.finish == "length" else "STOP"
        yield event({"text": ""} | ({} if reply.calls else signed("")), finishReason=reason)
