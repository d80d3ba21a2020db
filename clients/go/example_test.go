package condor_test

import (
	"context"
	"fmt"
	"log"
	"os"

	condor "condor.example/clients/go"
	"condor.example/clients/go/condorv1"
)

// Compiles a plan and walks its levels.
func Example() {
	client, err := condor.NewClient(address, condor.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	response, err := client.Compile(context.Background(), condor.Request{
		Plan:    must(os.ReadFile("../../examples/refund/plan.json")),
		Catalog: must(os.ReadFile("../../examples/refund/catalog.json")),
	})
	if err != nil {
		log.Fatal(err)
	}
	if !response.GetOk() {
		log.Fatal(response.RepairPrompt)
	}

	nodes := map[string]*condorv1.Node{}
	for _, node := range response.Graph.Nodes {
		nodes[node.Id] = node
	}
	for number, level := range response.Graph.Levels {
		for _, id := range level.StepIds {
			if call := nodes[id].GetToolCall(); call != nil {
				fmt.Println(number, id, "calls", call.ToolId, call.Gate)
			} else {
				fmt.Println(number, id)
			}
		}
	}
	// Output:
	// 0 order calls orders.get GATE_NONE
	// 1 check
	// 2 refund calls payments.refund GATE_DESTRUCTIVE
	// 3 answer
}
