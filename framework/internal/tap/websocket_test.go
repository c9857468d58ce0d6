package tap_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/fleetproof/fleetproof/framework/internal/tap"
	"github.com/fleetproof/fleetproof/internal/testcluster"
	"github.com/fleetproof/fleetproof/matrix"
)

func TestAWatchOverWebSocketIsAWatchLikeAnyOther(t *testing.T) {
	r := newRig(t, testcluster.Start(t).Config, runtime.ContentTypeJSON)
	watcher, _ := r.join("watcher")
	_, writer := r.join("writer")
	config := watcher.Config()
	trust, err := rest.TLSConfigFor(config)
	r.Expect(err).NotTo(HaveOccurred())
	dial := func(path string) (*websocket.Conn, int) {
		socket, response, err := (&websocket.Dialer{TLSClientConfig: trust}).DialContext(t.Context(),
			strings.Replace(config.Host, "https", "wss", 1)+"/api/v1/"+path, http.Header{"Authorization": {"Bearer " + config.BearerToken}, "Origin": {config.Host}})
		r.Expect(response).NotTo(BeNil(), "%v", err)
		r.Expect(response.Body.Close()).To(Succeed())
		if socket != nil {
			t.Cleanup(func() { _ = socket.Close() })
			r.Expect(socket.SetReadDeadline(time.Now().Add(time.Minute))).To(Succeed())
		}
		return socket, response.StatusCode
	}
	next := func(socket *websocket.Conn) string {
		var event struct {
			Type   string
			Object struct{ Metadata struct{ Name string } }
		}
		r.Expect(socket.ReadJSON(&event)).To(Succeed())
		return event.Type + " " + event.Object.Metadata.Name
	}
	const configMaps = "namespaces/default/configmaps?watch=true"

	socket, status := dial(configMaps)
	r.Expect(status).To(Equal(http.StatusSwitchingProtocols))
	hold := &tap.Fault{Actor: watcher.Name, Fault: matrix.Fault{Do: matrix.HoldWatch, Kind: "ConfigMap"}}
	r.tap.Inject(hold)
	created, err := r.create(writer)
	r.Expect(err).NotTo(HaveOccurred())
	r.Eventually(hold.Hit).Should(BeTrue())
	hold.Lift()
	r.Expect(next(socket)).To(Equal("ADDED " + created.Name))
	r.Expect(watcher.Activity().Watches).To(ConsistOf(HaveField("Kind", "ConfigMap")))
	r.Expect(socket.Close()).To(Succeed())
	r.Eventually(watcher.Activity).Should(HaveField("Watches", BeEmpty()))

	socket, _ = dial(configMaps)
	r.Expect(next(socket)).To(Equal("ADDED " + created.Name))
	r.tap.Inject(&tap.Fault{Actor: watcher.Name, Fault: matrix.Fault{Do: matrix.CutWatch, Kind: "ConfigMap"}})
	r.Expect(socket.ReadJSON(new(any))).To(BeAssignableToTypeOf(&websocket.CloseError{}))

	_, status = dial(configMaps + "&labelSelector=!!")
	r.Expect(status).To(Equal(http.StatusBadRequest))

	// The contract does not list this kind.
	socket, status = dial("namespaces?watch=true&fieldSelector=metadata.name%3Ddefault")
	r.Expect(status).To(Equal(http.StatusSwitchingProtocols))
	r.Expect(next(socket)).To(Equal("ADDED default"))
}
