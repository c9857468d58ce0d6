// Command controller is the subject of the example contract hcp.
package main

import (
	"context"
	"log"
	"os"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetproof/fleetproof/examples/hcp/placement"
)

func main() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err == nil {
		err = placement.Run(context.Background(), config)
	}
	log.Fatal(err)
}
