"""OpenAI's Responses format, with nothing stored at the provider."""

from dataclasses import replace

from agent.config import ProviderConfig
from agent.messages import Message, ToolRequest
from agent.providers.base import Json, Reply, Request
from agent.providers.exchange import Exchange, PartialCall, arguments_of, parts_of, pictures_of, words_of

NAMESPACE = "lodger"  # With a ChatGPT sign-in, tools have to be in one.


class ResponsesExchange(Exchange):
    path = "/responses"

    def __init__(self, request: Request, config: ProviderConfig) -> None:
        super().__init__(request, config)
        self._items: list[Json] = []

    def body(self) -> Json:
        request = self.request
        body: Json = {"model": request.model, "stream": True, "store": False}
        reasoning = {"effort": request.effort} if request.effort else {}
        if not request.model.startswith(("gpt-3", "gpt-4")):  # These do not reason.
            body["include"] = ["reasoning.encrypted_content"]
            reasoning |= {"summary": "auto"} if request.thoughts else {}
        if reasoning:
            body["reasoning"] = reasoning
        if request.cache_key:
            body["prompt_cache_key"] = request.cache_key
        if tools := [{"type": "function", **tool, "strict": False} for tool in self._tools("parameters")]:
            wrapped = {"type": "namespace", "name": NAMESPACE, "description": "Your tools.", "tools": tools}
            body["tools"] = [wrapped] if self.config.sign_in_url else tools
        items = [item for turn in self._turns() for message in turn for item in self._wire(message)]
        return body | {"instructions": request.system, "input": items}

    def _wire(self, message: Message) -> list[Json]:
        if message.role == "user":
            parts = [{"type": "input_text", "text": words_of(message)}]
            for kind, data in pictures_of(message):
                parts.append(
                    {"type": "input_image", "image_url": f"data:{kind};base64,{data}", "detail": "auto"}
                )
            return [{"role": "user", "content": parts}]
        if message.role == "tool":
            return [{"type": "function_call_output", "call_id": message.answers, "output": message.text}]
        text = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": message.text}],
        }
        return parts_of(message, "items", text, self._call)

    def _call(self, call: ToolRequest) -> Json:
        item = {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": arguments_of(call),
        }
        if "id" in call.replay:
            item["id"] = call.replay["id"]
        return item | {"namespace": NAMESPACE} if self.config.sign_in_url else item

    def _take(self, event: Json) -> str:
        kind = event.get("type", "").removeprefix("response.")
        self.size += len(event.get("delta") or "")
        match kind:
            case "output_text.delta" | "refusal.delta":
                return str(event["delta"])
            case "output_item.added" if event["item"]["type"] == "message" and self._text:
                return "\n\n"
            case "output_item.done":
                self._items.append(item := event["item"])
                if item["type"] == "function_call":
                    self._calls.append(PartialCall(item["call_id"], item["name"], [item["arguments"] or ""]))
            case "failed":
                raise self._failure({"error": event["response"].get("error")})
            case "completed" | "incomplete":
                response = event["response"]
                self.finished = True
                self._cut = kind == "incomplete"
                self._usage = response.get("usage") or {}
                if (response.get("incomplete_details") or {}).get("reason") == "content_filter":
                    self._declined = "content_filter"
        return ""

    def _replay(self) -> Json:
        items = [item for item in self._items if item["type"] in ("reasoning", "message", "function_call")]
        while items and items[-1]["type"] == "reasoning":  # It is refused unless something follows it.
            items.pop()
        thoughts = [item for item in items if item["type"] == "reasoning"]
        if not thoughts or not all(item.get("encrypted_content") for item in thoughts):
            # An item's id ties it to its reasoning, which cannot go back.
            items = [item for item in items if item["type"] != "reasoning"]
            items = [{key: value for key, value in item.items() if key != "id"} for item in items]
            if not any(item.get("phase") for item in items):
                return {}
        for call, item in zip(self._calls, [each for each in items if "call_id" in each], strict=True):
            call.replay = {"id": item["id"]} if "id" in item else {}
        return {"items": [None if "call_id" in item else item for item in items]}

    def _counted(self, reply: Reply) -> Reply:
        details = self._usage.get("input_tokens_details") or {}
        return replace(
            reply,
            input_tokens=self._usage.get("input_tokens") or 0,
            output_tokens=self._usage.get("output_tokens") or 0,
            cached_tokens=details.get("cached_tokens") or 0,
            cache_write_tokens=details.get("cache_write_tokens") or 0,
        )


FORMAT = ResponsesExchange
