package alias

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	clusterv1beta1 "github.com/fleetproof/fleetproof/apis/cluster/v1beta1"
	"github.com/fleetproof/fleetproof/internal/loop"
)

// Webhook returns a validating webhook for MemberClusters. It warns of an alias that another cluster has,
// and lets only system:masters and the given users change one.
func Webhook(config *rest.Config, admins ...string) (http.Handler, error) {
	c, err := loop.NewClient(config)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if json.NewDecoder(r.Body).Decode(&review) != nil || review.Request == nil {
			http.Error(w, "the body is not an AdmissionReview", http.StatusBadRequest)
			return
		}
		review.Request, review.Response = nil, admit(r.Context(), c, admins, review.Request)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review) // The API server reports an answer that is cut short.
	}), err
}

func admit(ctx context.Context, c client.Client, admins []string, request *admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	// Either is absent from a create or a delete, and then has no labels.
	var before, after loop.Metadata
	_, _ = json.Unmarshal(request.OldObject.Raw, &before), json.Unmarshal(request.Object.Raw, &after)
	response, alias := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}, after.Labels[Label]
	if alias == before.Labels[Label] {
		return response
	}
	if user := request.UserInfo; request.Operation == admissionv1.Update && !slices.Contains(user.Groups, "system:masters") && !slices.Contains(admins, user.Username) {
		response.Allowed, response.Result = false, &metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: user.Username + " may not change " + Label}
		return response
	}
	var holders clusterv1beta1.MemberClusterList
	// A warning is not worth failing a write for.
	if alias != "" && c.List(ctx, &holders, client.MatchingLabels{Label: alias}) == nil {
		var others []string
		for _, holder := range holders.Items {
			if holder.Name != after.Name {
				others = append(others, holder.Name)
			}
		}
		if len(others) > 0 {
			response.Warnings = []string{fmt.Sprintf("alias %s is also held by %s", alias, strings.Join(others, ", "))}
		}
	}
	return response
}
