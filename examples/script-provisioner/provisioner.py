#!/usr/bin/env python3
"""A whole provisioner, on the standard library alone. It registers clusters and builds nothing."""
import base64, json, os, ssl, sys, time, urllib.error, urllib.request

CLAIMS = "/apis/placement.kubefleet.dev/v1alpha1/clusterclaims"
CLUSTERS = "/apis/cluster.kubernetes-fleet.io/v1beta1/memberclusters"
OWNER = "example.com/claim-uid"

with open(os.environ["KUBECONFIG"]) as file:
    config = json.load(file)  # fleetproof writes the kubeconfig as JSON.
server, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
trust = ssl.create_default_context(cadata=base64.b64decode(server["certificate-authority-data"]).decode())


def call(method, path, body=None):
    headers = {"Authorization": "Bearer " + token, "Content-Type": "application/json"}
    request = urllib.request.Request(server["server"] + path, body and json.dumps(body).encode(), headers, method=method)
    with urllib.request.urlopen(request, context=trust) as response:
        return json.load(response)


def provision(claim):
    """Returns the cluster's name, or None to give up."""
    plain = [term for term in claim["spec"].get("clusterSelectorTerms") or [{}] if set(term) <= {"matchLabels"}]
    if not plain:
        return None
    uid = claim["metadata"]["uid"]
    name = "script-" + uid  # A retry finds the same cluster, and a later claim gets another.
    try:
        call("POST", CLUSTERS, {
            "apiVersion": "cluster.kubernetes-fleet.io/v1beta1", "kind": "MemberCluster",
            "metadata": {"name": name, "labels": {**plain[0].get("matchLabels", {}), OWNER: uid}},
            "spec": {"identity": {"kind": "User", "name": name}}})
    except urllib.error.HTTPError as error:
        if error.code != 409:
            raise
    return name if call("GET", f"{CLUSTERS}/{name}")["metadata"].get("labels", {}).get(OWNER) == uid else None


while True:
    try:
        for claim in call("GET", CLAIMS)["items"]:
            status = claim.setdefault("status", {})
            conditions = status.setdefault("conditions", [])
            if "deletionTimestamp" in claim["metadata"] or any(c["type"] == "Completed" for c in conditions):
                continue
            name = status["provisionedClusterName"] = provision(claim)
            conditions.append({
                "type": "Completed", "status": "True" if name else "False", "reason": "Fulfilled" if name else "Failed",
                "message": "", "lastTransitionTime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())})
            # The claim carries its resourceVersion, so this cannot land on a successor.
            call("PUT", f"{CLAIMS}/{claim['metadata']['name']}/status", claim)
    except OSError as error:
        print("will try again:", error, file=sys.stderr)
    time.sleep(0.1)
