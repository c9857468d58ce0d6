package fakes_test

import (
	"testing"

	"github.com/fleetproof/fleetproof/internal/testcluster"
)

func TestMain(m *testing.M) {
	// Each example starts an API server.
	testcluster.SkipWithShort("^Example")
	m.Run()
}
