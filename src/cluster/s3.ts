import { posix } from 'node:path';
import { load } from './packages.ts';

export interface Storage {
  read(key: string): Promise<Buffer | undefined>;
  write(key: string, content: string | Uint8Array): Promise<void>;
}

/** Credentials, the region and the endpoint come from the usual AWS variables and files. */
export function s3Storage(address: string): Storage {
  // It warns that later versions will drop Node 20. This one is pinned.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { S3Client, GetObjectCommand, PutObjectCommand, NoSuchKey } = load('@aws-sdk/client-s3');
  const [Bucket, ...prefix] = address.slice('s3://'.length).split('/');
  const { AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_S3, AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  const isOtherService = Boolean(AWS_ENDPOINT_URL_S3 ?? AWS_ENDPOINT_URL);
  const client = new S3Client({
    region: AWS_REGION ?? AWS_DEFAULT_REGION ?? (isOtherService ? 'us-east-1' : undefined),
    forcePathStyle: isOtherService,
    // Not every service knows AWS's checksums, and each blob is checked against its digest anyway.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
  });
  const place = (key: string) => ({ Bucket, Key: posix.join(...prefix, key) });
  return {
    async read(key) {
      try {
        const { Body } = await client.send(new GetObjectCommand(place(key)));
        return Body && Buffer.from(await Body.transformToByteArray());
      } catch (error) {
        if (error instanceof NoSuchKey) return undefined;
        throw error;
      }
    },
    write: async (key, Body) => void (await client.send(new PutObjectCommand({ ...place(key), Body }))),
  };
}
