# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up -d --build
services:
  worker:
    build:
      args:
        TORCH_INDEX_URL: ""
    environment:
      # Naming the device makes a missing GPU an error, and not a slow surprise.
      WELLHEARD_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
