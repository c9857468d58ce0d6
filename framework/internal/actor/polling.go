package actor

import (
	"sync"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// polling tells a command that waits for a later step from one that is on its way to a write. The zero value is ready.
type polling struct {
	mu sync.Mutex
	// reads counts each since the last write, and most is the highest count.
	reads map[record.Request]int
	most  int
}

func (p *polling) note(request record.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if request.Writes() || p.reads == nil {
		p.reads, p.most = map[record.Request]int{}, 0
	}
	if !request.Writes() && request.Kind != "" {
		read := record.Request{Kind: request.Kind, Namespace: request.Namespace, Name: request.Name}
		p.reads[read]++
		p.most = max(p.most, p.reads[read])
	}
}

// polls is true once the same thing has been read three times. Twice may be a look, and then a read for an update.
func (p *polling) polls() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.most >= 3
}
