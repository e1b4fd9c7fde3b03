package nodes

import bt "github.com/espalier-bt/espalier/executive"

func registerScripts(r *bt.Registry) {
	add(r, bt.Spec{ID: "Script", Kind: bt.Action, Example: `code="laps := 0"`, Doc: "Runs a script, and succeeds.",
		Traits: bt.Traits{Returns: success},
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		code := b.Script("code", "the script")
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status {
			code.Run(c)
			return bt.Success
		}}
	})
	add(r, bt.Spec{ID: "ScriptCondition", Kind: bt.Condition, Example: `code="laps >= 3"`,
		Traits: bt.Traits{Returns: success | failure},
		Doc:    "Succeeds if a script's last statement is true, and fails if it is false.",
	}, func(b *bt.Builder) bt.Behavior[bt.NoState] {
		code := conditionScript(b, "code")
		return bt.Behavior[bt.NoState]{Tick: func(c *bt.Context, _ *bt.NoState) bt.Status { return statusOf(code.Truth(c)) }}
	})
}

func conditionScript(b *bt.Builder, port string) *bt.Script {
	code := b.Script(port, "a script that gives true or false")
	if code.Blank() {
		b.Errorf("write a condition, such as x > 0", "the port %q of %s is empty", port, b.ID())
	}
	return code
}

func statusOf(truth bool) bt.Status {
	if truth {
		return bt.Success
	}
	return bt.Failure
}
