module example.com/downstream

go 1.26.0

require (
	github.com/fleetproof/fleetproof v0.0.0
	k8s.io/api v0.37.2
	k8s.io/apiextensions-apiserver v0.37.2
	k8s.io/apimachinery v0.37.2
	k8s.io/client-go v0.37.2
	sigs.k8s.io/controller-runtime v0.25.3
)

// In your own module, leave this out and run: go get github.com/fleetproof/fleetproof
replace github.com/fleetproof/fleetproof => ../..
