# Checks the servers of a config in four pods. It needs an image with mcp-witness on its PATH, the
# config in the ConfigMap mcp-fleet, its variables in the Secret mcp-fleet, and a volume that all
# pods can write. When the job has ended, run on that volume: mcp-witness merge /reports
apiVersion: batch/v1
kind: Job
metadata:
  name: mcp-fleet
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: check
          image: registry.example.com/mcp-witness:0.1.0
          command:
            - sh
            - -c
            # The index counts from 0, and shards from 1. A pod that replaces a lost one resumes.
            # Exit codes 1 and 3 are findings, for the merge to report, and no reason to retry.
            - |
              shard=`expr "$JOB_COMPLETION_INDEX" + 1`
              mcp-witness check --config "$CONFIG" --shard "$shard/4" --resume \
                --journal "$REPORTS/$shard.journal" --output "$REPORTS/$shard.json"
              case $? in 0 | 1 | 3) exit 0 ;; *) exit 1 ;; esac
          env:
            - name: CONFIG
              value: /config/mcp.json
            - name: REPORTS
              value: /reports
          envFrom:
            - secretRef:
                name: mcp-fleet
          volumeMounts:
            - name: config
              mountPath: /config
            - name: reports
              mountPath: /reports
      volumes:
        - name: config
          configMap:
            name: mcp-fleet
        - name: reports
          persistentVolumeClaim:
            claimName: mcp-fleet-reports
