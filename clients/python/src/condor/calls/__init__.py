"""Calls to the user's tools and model, made by an asyncio run or by a Temporal activity."""
