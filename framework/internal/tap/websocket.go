package tap

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// serveWebSocket serves a watch as Java's fabric8 asks for it. The API server gets an ordinary one, so that faults and settling work alike.
func (t *Tap) serveWebSocket(w http.ResponseWriter, r *http.Request, actor *Actor, request record.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	plain := r.Clone(ctx)
	for name := range plain.Header {
		if name == "Upgrade" || name == "Connection" || strings.HasPrefix(name, "Sec-Websocket-") {
			plain.Header.Del(name)
		}
	}
	askForJSON(plain.Header)
	socket := &socketWriter{ResponseWriter: w, request: r, closed: cancel}
	defer socket.close()
	t.serveWatch(socket, plain, actor, request)
}

// socketWriter upgrades the connection once the watch is known to succeed, and then sends each line of it as a message.
type socketWriter struct {
	http.ResponseWriter
	request *http.Request
	closed  func()

	upgraded   bool
	connection *websocket.Conn
	partial    []byte
}

func (s *socketWriter) WriteHeader(status int) {
	if s.upgraded = status == http.StatusOK; !s.upgraded {
		s.ResponseWriter.WriteHeader(status)
		return
	}
	// The token has been checked, and no browser sends one by itself.
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	var err error
	if s.connection, err = upgrader.Upgrade(s.ResponseWriter, s.request, nil); err != nil {
		s.closed()
		return
	}
	go func() {
		defer s.closed()
		// Reading answers pings, and shows when the client has gone.
		for err == nil {
			_, _, err = s.connection.NextReader()
		}
	}()
}

func (s *socketWriter) Write(text []byte) (int, error) {
	if !s.upgraded {
		return s.ResponseWriter.Write(text)
	} else if s.connection == nil {
		return 0, net.ErrClosed
	}
	s.partial = append(s.partial, text...)
	for {
		line, rest, whole := bytes.Cut(s.partial, []byte("\n"))
		if !whole {
			return len(text), nil
		}
		if err := s.connection.WriteMessage(websocket.TextMessage, line); err != nil {
			return 0, err
		}
		s.partial = rest
	}
}

// Flush has nothing to do, as each message goes out whole.
func (s *socketWriter) Flush() {}

func (s *socketWriter) close() {
	if s.connection != nil {
		_ = s.connection.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
		_ = s.connection.Close()
	}
}
