"""What the adapters for Pydantic AI, LangChain and the OpenAI Agents SDK share. Nothing here imports a framework."""
