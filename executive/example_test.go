package executive_test

import (
	"fmt"
	"log"
	"time"

	"github.com/espalier-bt/espalier/executive"
	"github.com/espalier-bt/espalier/executive/nodes"
)

type blinkState struct{ Blinks int64 }

// buildBlink makes an action that blinks once per tick, some number of times.
func buildBlink(b *executive.Builder) executive.Behavior[blinkState] {
	times := executive.In(b, "times", 1, "how often to blink")
	return executive.Behavior[blinkState]{
		Tick: func(c *executive.Context, s *blinkState) executive.Status {
			if c.Status() != executive.Running {
				s.Blinks = 0
			}
			s.Blinks++
			fmt.Println("blink at", c.Now())
			if s.Blinks < int64(times.Get(c)) {
				return executive.Running
			}
			return executive.Success
		},
		Halt: func(*executive.Context, *blinkState) { fmt.Println("lamp off") },
	}
}

func Example() {
	registry := nodes.NewRegistry()
	err := executive.Register(registry, executive.Spec{ID: "Blink", Kind: executive.Action}, buildBlink)
	if err != nil {
		log.Fatal(err)
	}
	doc, err := executive.Parse("lamp.xml", `
		<root BTCPP_format="4">
		  <BehaviorTree ID="Main">
		    <Timeout msec="1500"><Blink times="5"/></Timeout>
		  </BehaviorTree>
		</root>`)
	if err != nil {
		log.Fatal(err)
	}
	program, err := executive.Compile(doc, registry, executive.CompileOptions{})
	if err != nil {
		log.Fatal(err)
	}
	machine := program.NewMachine(nil)
	status := executive.Running
	for now := time.Duration(0); status == executive.Running; now += time.Second {
		if status, err = machine.Tick(now); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(status)
	// Output:
	// blink at 0s
	// blink at 1s
	// lamp off
	// FAILURE
}
