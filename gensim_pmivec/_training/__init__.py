"""From word ids to updated weights."""
