// Greeter is a subject with no client library. It answers each ConfigMap, with the bug that its key "does" names.
// With the argument wait or meddle, it is a command that waits for an answer.
package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
)

const namespace = "/api/v1/namespaces/default/"

type configMap struct {
	Metadata struct{ Name, UID string }
	Data     struct{ Does, Answer string }
}

var answers atomic.Int64

func main() {
	if len(os.Args) > 1 {
		watch(ask)
	}
	listener := must(net.Listen("tcp", os.Getenv("METRICS")))
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "answers_total{word=\"hello\"}\t%d\n", answers.Load())
	}))
	watch(answer)
}

func ask(question configMap) {
	if question.Data.Answer == "" {
		return
	}
	if os.Args[1] == "meddle" {
		send(http.MethodDelete, "configmaps/"+question.Metadata.Name, "")
	}
	fmt.Println(question.Data.Answer)
	os.Exit(0)
}

func answer(question configMap) {
	name, uid, does := question.Metadata.Name, question.Metadata.UID, question.Data.Does
	if does == "" || question.Data.Answer != "" {
		return
	}
	if does == "blames-another" {
		uid = "another"
	}
	if does != "only-answers" {
		send(http.MethodPost, "events", fmt.Sprintf(`{"metadata": {"generateName": "e"}, "reason": "Answering",
			"involvedObject": {"kind": "ConfigMap", "namespace": "default", "name": %q, "uid": %q}}`, name, uid))
		answers.Add(1)
	}
	for {
		status := send(http.MethodPatch, "configmaps/"+name, `{"data": {"answer": "hello"}}`)
		if status == http.StatusOK || status == http.StatusNotFound || (status == http.StatusConflict && does == "gives-up-on-conflict") {
			break
		}
	}
	switch does {
	case "miscounts":
		answers.Add(1)
	case "fidgets":
		send(http.MethodPatch, "configmaps/"+name, `{"data": {"more": "and more"}}`)
	}
}

func watch(react func(configMap)) {
	events := json.NewDecoder(must(request(http.MethodGet, "configmaps?watch=true", "")).Body)
	for {
		var event struct {
			Type   string
			Object configMap
		}
		if err := events.Decode(&event); err != nil {
			log.Fatal(err)
		} else if event.Type != "DELETED" {
			react(event.Object)
		}
	}
}

// send returns 0 if the response is lost.
func send(method, path, body string) int {
	response, err := request(method, path, body)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func request(method, path, body string) (*http.Response, error) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(os.Getenv("CA"))))
	r := must(http.NewRequest(method, os.Getenv("URL")+namespace+path, strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+string(must(os.ReadFile(os.Getenv("TOKEN")))))
	if r.Header.Set("Content-Type", "application/json"); method == http.MethodPatch {
		r.Header.Set("Content-Type", "application/merge-patch+json")
	}
	return (&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}).RoundTrip(r)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
