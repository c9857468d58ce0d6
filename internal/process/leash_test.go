package process

import (
	"runtime"
	"testing"
	"weak"
)

func TestALeashThatItsOwnerForgetsIsNotCollected(t *testing.T) {
	leash, err := NewLeash("true", "")
	if err != nil {
		t.Fatal(err)
	}
	forgotten := weak.Make(leash)
	runtime.GC()
	if leash = forgotten.Value(); leash == nil {
		t.Fatal("it was collected, which closes its pipe and kills the program")
	}
	leash.Cut()
}
