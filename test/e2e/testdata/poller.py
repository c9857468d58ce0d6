#!/usr/bin/env python3
"""A slow operator with no watch. It makes every kind of workload for a Database, and stamps the status on each pass."""
import datetime, json, os, ssl, time, urllib.error, urllib.request, base64

config = json.load(open(os.environ["KUBECONFIG"]))
cluster, token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
tls = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())


def call(method, path, body=None):
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    request = urllib.request.Request(cluster["server"] + path, body and json.dumps(body).encode(),
                                     {"Authorization": "Bearer " + token, "Content-Type": kind}, method=method)
    return json.load(urllib.request.urlopen(request, context=tls))


def keep(db, api, resource, kind, spec):
    meta = db["metadata"]
    path = f"{'/apis/' if '/' in api else '/api/'}{api}/namespaces/{meta['namespace']}/{resource}"
    try:
        return call("GET", f"{path}/{meta['name']}").get("status", {})
    except urllib.error.HTTPError:
        owner = {"apiVersion": db["apiVersion"], "kind": db["kind"], "name": meta["name"], "uid": meta["uid"]}
        call("POST", path, {"apiVersion": api, "kind": kind, "metadata": {"name": meta["name"], "ownerReferences": [owner]}, "spec": spec})
        return {}


def reconcile(db):
    meta = db["metadata"]
    labels, pod = {"app": meta["name"]}, {"containers": [{"name": "main", "image": "app"}]}
    many = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    ready = all([
        keep(db, "apps/v1", "statefulsets", "StatefulSet", many).get("readyReplicas"),
        keep(db, "apps/v1", "replicasets", "ReplicaSet", many).get("readyReplicas"),
        keep(db, "apps/v1", "daemonsets", "DaemonSet", many).get("numberReady"),
        keep(db, "batch/v1", "jobs", "Job", {"template": {"spec": {**pod, "restartPolicy": "Never"}}}).get("succeeded"),
        keep(db, "v1", "pods", "Pod", pod).get("phase") == "Running",
        keep(db, "v1", "persistentvolumeclaims", "PersistentVolumeClaim", claim).get("phase") == "Bound",
    ])
    status = {"ready": ready, "checkedAt": datetime.datetime.now(datetime.timezone.utc).isoformat()}
    if ready:
        status["observedGeneration"] = meta["generation"]
    call("PATCH", f"/apis/example.com/v1/namespaces/{meta['namespace']}/databases/{meta['name']}/status", {"status": status})


while True:
    try:
        for db in call("GET", "/apis/example.com/v1/databases")["items"]:
            reconcile(db)
    except Exception as error:
        print(error, flush=True)
    time.sleep(0.7)
