"""Google's generateContent format."""

import json
from dataclasses import replace
from itertools import groupby
from urllib.parse import quote

from agent.config import ProviderConfig
from agent.messages import Message, ToolRequest
from agent.providers.base import UNSIGNED, Json, Reply, Request
from agent.providers.exchange import Exchange, PartialCall, parts_of, pictures_of, words_of

SIGNATURE = "thoughtSignature"

_LEVELS = {"none": "LOW", "minimal": "LOW", "low": "LOW", "medium": "MEDIUM"}
_BUDGETS = {"LOW": 1024, "MEDIUM": 8192, "HIGH": 24576}  # The 2.5 models take tokens, not a level.
_FAILURES = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "MISSING_THOUGHT_SIGNATURE", "OTHER")


class GeminiExchange(Exchange):
    models_path = "/models?pageSize=1000"

    def __init__(self, request: Request, config: ProviderConfig) -> None:
        super().__init__(request, config)
        self._parts: list[Json | None] = []
        self._thought = ""
        self._tool_names = {call.id: call.name for message in self._history for call in message.requests}

    @staticmethod
    def headers(key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    @property
    def path(self) -> str:
        model = quote(self.request.model.removeprefix("models/"), safe="")
        return f"/models/{model}:streamGenerateContent?alt=sse"

    def body(self) -> Json:
        request = self.request
        body: Json = {}
        thinking: Json = {"includeThoughts": True} if request.thoughts else {}
        if request.effort:
            level = _LEVELS.get(request.effort, "HIGH")
            thinking |= (
                {"thinkingBudget": _BUDGETS[level]} if "-2.5" in request.model else {"thinkingLevel": level}
            )
        if thinking:
            body["generationConfig"] = {"thinkingConfig": thinking}
        if request.tools:
            body["tools"] = [{"functionDeclarations": self._tools("parametersJsonSchema")}]
        if request.system.strip():
            body["systemInstruction"] = {"parts": [{"text": request.system}]}
        body["contents"] = [
            {
                "role": "model" if turn[0].role == "assistant" else "user",
                "parts": [part for message in turn for part in self._wire(message)],
            }
            for turn in self._turns()
        ]
        return body

    def _wire(self, message: Message) -> list[Json]:
        if message.role == "tool":
            call = {"id": message.answers, "name": self._tool_names[message.answers]}
            return [{"functionResponse": {**call, "response": {"output": message.text}}}]
        if message.role == "user":
            pictures = [
                {"inlineData": {"mimeType": kind, "data": data}} for kind, data in pictures_of(message)
            ]
            return [{"text": words_of(message)}, *pictures]

        def draw(call: ToolRequest) -> Json:
            part: Json = {"functionCall": {"id": call.id, "name": call.name, "args": call.arguments or {}}}
            signature = call.replay.get(SIGNATURE, UNSIGNED if call is message.requests[0] else None)
            return part | {SIGNATURE: signature} if signature else part

        return parts_of(message, "parts", {"text": message.text}, draw)

    def _take(self, event: Json) -> str:
        self._usage = event.get("usageMetadata") or self._usage
        candidate = (event.get("candidates") or [{}])[0]
        if reason := candidate.get("finishReason") or (event.get("promptFeedback") or {}).get("blockReason"):
            if candidate.get("finishReason") in _FAILURES:
                raise self._failure({"error": reason})
            self.finished, self._cut = True, reason == "MAX_TOKENS"
            self._declined = "" if reason in ("STOP", "MAX_TOKENS") else reason
        return "".join(map(self._add, (candidate.get("content") or {}).get("parts") or []))

    def _add(self, part: Json) -> str:
        signed = {SIGNATURE: part[SIGNATURE]} if part.get(SIGNATURE) else {}
        text, shown = part.get("text") or "", not part.get("thought")
        if call := part.get("functionCall"):
            arguments = json.dumps(call.get("args") or {})
            self._calls.append(PartialCall(call.get("id") or "", call["name"], [arguments], signed))
            self._parts.append(None)
            self.size += len(arguments)
        elif "text" in part and (signed or (text and shown)):
            self._parts.append(part if signed else {"text": text})
        elif not shown:
            self._thought += text
        self.size += len(text)
        return text if shown else ""

    def _replay(self) -> Json:
        """A signature has to go back on the part that it came on. The text between such parts is joined."""
        to_show = {"summary": {"thought": True, "text": self._thought}} if self._thought else {}  # never sent
        if not any(part and SIGNATURE in part for part in self._parts):
            return to_show
        kept: list[Json | None] = []
        for plain, run in groupby(self._parts, lambda part: bool(part and SIGNATURE not in part)):
            parts = list(run)
            kept += [{"text": "".join(part["text"] for part in parts if part)}] if plain else parts
        return to_show | {"parts": kept}

    def _counted(self, reply: Reply) -> Reply:
        names = ("prompt", "cachedContent", "candidates", "thoughts")
        read, cached, said, thought = (self._usage.get(f"{name}TokenCount") or 0 for name in names)
        return replace(reply, input_tokens=read, output_tokens=said + thought, cached_tokens=cached)


FORMAT = GeminiExchange
