# One job on a cluster of its own, which the Dask operator removes when the job has succeeded:
#   kubectl apply -f deploy/kubernetes/job.yaml
# Set the image, and the claim: a ReadWriteMany volume with structures/ and labels.tsv.

# The operator's scheduler has no authentication, so only this job's pods and the operator reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: distgraph
spec:
  podSelector: &own-pods
    matchLabels:
      dask.org/cluster-name: distgraph
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: *own-pods
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: dask-operator
---
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: distgraph
spec:
  job:
    spec:
      <<: &pod
        automountServiceAccountToken: false
        securityContext:
          runAsNonRoot: true
          fsGroup: 1000
          seccompProfile: {type: RuntimeDefault}
        volumes:
          - name: data
            persistentVolumeClaim: {claimName: distgraph-data}
      restartPolicy: OnFailure  # A new attempt resumes from the finished shards.
      containers:
        - <<: &container
            image: distgraph:latest
            imagePullPolicy: IfNotPresent
            resources:
              requests: {cpu: "1", memory: 2Gi}
              limits: {memory: 4Gi}
            securityContext:
              allowPrivilegeEscalation: false
              capabilities: {drop: [ALL]}
            volumeMounts:
              - {name: data, mountPath: /data}
          name: job
          # The operator sets DASK_SCHEDULER_ADDRESS.
          args:
            - distgraph
            - run
            - /data/structures
            - --labels=/data/labels.tsv
            - --out=/data/results
            - --scheduler=$(DASK_SCHEDULER_ADDRESS)
  cluster:
    spec:
      worker:
        replicas: 8
        spec:
          <<: *pod
          containers:
            - <<: *container
              name: worker
              args: [dask, worker, --name=$(DASK_WORKER_NAME), --nthreads=1, --no-dashboard]
      scheduler:
        spec:
          <<: *pod
          containers:
            - <<: *container
              name: scheduler
              args: [dask, scheduler, --no-dashboard]
              ports:
                - {name: tcp-comm, containerPort: 8786, protocol: TCP}
                - {name: http-dashboard, containerPort: 8787, protocol: TCP}
              readinessProbe:
                httpGet: {port: http-dashboard, path: /health}
        service:
          type: ClusterIP
          selector:
            dask.org/cluster-name: distgraph
            dask.org/component: scheduler
          ports:
            - {name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}
            - {name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP}
