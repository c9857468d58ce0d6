package tap

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

var protobufMagic = []byte("k8s\x00")

// identity is the little that the tap needs from a body, whatever its kind and encoding.
type identity struct {
	name, uid string
	revision  uint64
	deleting  bool
	fields    []metav1.ManagedFieldsEntry
	// isStatus is true for a Status, which is how the API server confirms most removals.
	isStatus bool
}

// identify returns the zero identity for a body that it cannot read.
func identify(body []byte) identity {
	var object struct {
		Kind     string                `json:"kind"`
		Metadata metav1.ObjectMeta     `json:"metadata"`
		Details  *metav1.StatusDetails `json:"details"`
	}
	if message, isProtobuf := bytes.CutPrefix(body, protobufMagic); isProtobuf {
		var envelope runtime.Unknown
		_ = envelope.Unmarshal(message)
		// Every object has its metadata in field one, and unknown fields are skipped.
		var status metav1.Status
		var partial metav1.PartialObjectMetadata
		if envelope.Kind == "Status" {
			_ = status.Unmarshal(envelope.Raw)
		} else {
			_ = partial.Unmarshal(envelope.Raw)
		}
		object.Kind, object.Metadata, object.Details = envelope.Kind, partial.ObjectMeta, status.Details
	} else if json.Unmarshal(body, &object) != nil {
		_ = yaml.Unmarshal(body, &object)
	}
	if object.Kind == "Status" && object.Details != nil {
		return identity{name: object.Details.Name, uid: string(object.Details.UID), isStatus: true}
	}
	revision, _ := strconv.ParseUint(object.Metadata.ResourceVersion, 10, 64)
	return identity{
		name: object.Metadata.Name, uid: string(object.Metadata.UID), revision: revision,
		deleting: object.Metadata.DeletionTimestamp != nil, fields: object.Metadata.ManagedFields,
	}
}

// protobufMessage takes a body out of the envelope that Kubernetes puts protobuf in.
func protobufMessage(body []byte) (message []byte, isProtobuf bool) {
	var envelope runtime.Unknown
	if body, isProtobuf = bytes.CutPrefix(body, protobufMagic); isProtobuf {
		_ = envelope.Unmarshal(body) // A broken one holds no message.
	}
	return envelope.Raw, isProtobuf
}

// messageOf returns the start of a Status's message, or "" for any other body.
func messageOf(body []byte) string {
	const longest = 600
	var status metav1.Status
	if message, isProtobuf := protobufMessage(body); isProtobuf {
		_ = status.Unmarshal(message)
	} else {
		_ = json.Unmarshal(body, &status)
	}
	if len(status.Message) > longest {
		return strings.ToValidUTF8(status.Message[:longest], "") + "..."
	}
	return status.Message
}

// asksForDryRun reads the options in the body of a delete, which take the place of those in its query.
func asksForDryRun(body []byte) bool {
	var options metav1.DeleteOptions
	if message, isProtobuf := protobufMessage(body); isProtobuf {
		_ = options.Unmarshal(message)
	} else {
		_ = yaml.Unmarshal(body, &options)
	}
	return len(options.DryRun) > 0
}

func failure(code int32, reason metav1.StatusReason, message string) *metav1.Status {
	return &metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: message,
	}
}

func writeStatus(w http.ResponseWriter, code int32, reason metav1.StatusReason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(failure(code, reason, message))
}
