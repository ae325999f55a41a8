import { Dropzone } from 'dropzone';

for (const zone of document.querySelectorAll('.dropzone')) new Dropzone(zone, { url: `/${zone.id}` });
