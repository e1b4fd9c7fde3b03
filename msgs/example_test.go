package msgs_test

import (
	"fmt"
	"log"

	"github.com/espalier-bt/espalier/msgs"
)

func Example() {
	twist, err := msgs.Builtin("jazzy").Message("geometry_msgs/msg/Twist")
	if err != nil {
		log.Fatal(err)
	}
	sent, err := twist.New(map[string]any{"linear": map[string]any{"x": 0.5}})
	if err != nil {
		log.Fatal(err)
	}
	received, err := twist.Decode(sent.Encode())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(received.Float("linear.x"))
	fmt.Println(received)
	// Output:
	// 0.5
	// {linear: {x: 0.5, y: 0, z: 0}, angular: {x: 0, y: 0, z: 0}}
}
